#include "services/memory/stemmer.h"

namespace orcr::memory {
namespace {

constexpr std::string_view kIgnoredWords =
    "a always an and are as at be by do does each every for from has have in is it its of or please should "
    "so that "
    "the then this to was we when will with you";

fts5_api* full_text_api(db::Database& db) {
  fts5_api* api = nullptr;
  sqlite3_stmt* statement = nullptr;
  sqlite3_prepare_v2(db.handle(), "SELECT fts5(?)", -1, &statement, nullptr);
  sqlite3_bind_pointer(statement, 1, static_cast<void*>(&api), "fts5_api_ptr", nullptr);
  sqlite3_step(statement);
  sqlite3_finalize(statement);
  return api;
}

}  // namespace

Stemmer::Stemmer(db::Database& db) {
  fts5_api* api = full_text_api(db);
  void* context = nullptr;
  if (api == nullptr || api->xFindTokenizer(api, "porter", &context, &methods_) != SQLITE_OK ||
      methods_.xCreate(context, nullptr, 0, &tokenizer_) != SQLITE_OK) {
    throw db::Failure("this SQLite was built without FTS5");
  }
  const Strings ignored = stems_of(kIgnoredWords);
  ignored_.insert(ignored.begin(), ignored.end());
}

Stemmer::~Stemmer() { methods_.xDelete(tokenizer_); }

Strings Stemmer::stems_of(std::string_view text) const {
  Strings stems;
  methods_.xTokenize(tokenizer_, &stems, FTS5_TOKENIZE_DOCUMENT, text.data(), static_cast<int>(text.size()),
                     [](void* list, int /*flags*/, const char* stem, int size, int /*start*/, int /*end*/) {
                       static_cast<Strings*>(list)->emplace_back(stem, size);
                       return SQLITE_OK;
                     });
  std::erase_if(stems, [&](const std::string& stem) { return ignored_.contains(stem); });
  return stems;
}

}  // namespace orcr::memory
