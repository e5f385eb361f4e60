orcr_service(dispatcher)
file(GLOB prompts CONFIGURE_DEPENDS prompts/*.md)
orcr_data(prompts ${prompts})
