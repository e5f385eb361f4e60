orcr_program(broker libexec/orcr/orcr-broker router orcr_bus)
orcr_program(supervisor libexec/orcr/orcr-supervisor supervisor orcr_service)
target_compile_definitions(supervisor_logic PRIVATE
  ORCR_SERVICES="$<JOIN:$<TARGET_PROPERTY:supervisor_logic,ORCR_SERVICES>,$<COMMA>>")
