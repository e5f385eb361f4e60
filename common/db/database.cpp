#include "common/db/database.h"

#include <fcntl.h>
#include <sqlite3.h>

namespace orcr::db {
namespace {

[[noreturn]] void fail(sqlite3* handle) {
  const char* file = sqlite3_db_filename(handle, "main");
  const int code = sqlite3_errcode(handle);
  std::string what = std::string(file != nullptr ? file : "database") + ": " + sqlite3_errmsg(handle);
  if (const int number = sqlite3_system_errno(handle);
      number != 0 && (code == SQLITE_IOERR || code == SQLITE_CANTOPEN))
    what += " (" + std::generic_category().message(number) + ")";
  throw Failure(
      what, code == SQLITE_CORRUPT || code == SQLITE_NOTADB ? Failure::Kind::damage : Failure::Kind::other);
}

int bind_param(sqlite3_stmt* statement, int index, const Param& param) {
  // A null pointer would bind NULL where the value is only empty.
  const auto data_of = [](std::string_view bytes) { return bytes.empty() ? "" : bytes.data(); };
  if (const auto* number = std::get_if<int64_t>(&param.value))
    return sqlite3_bind_int64(statement, index, *number);
  if (const auto* real = std::get_if<double>(&param.value))
    return sqlite3_bind_double(statement, index, *real);
  if (const auto* text = std::get_if<std::string_view>(&param.value)) {
    return sqlite3_bind_text64(statement, index, data_of(*text), text->size(), SQLITE_TRANSIENT, SQLITE_UTF8);
  }
  if (const auto* blob = std::get_if<Param::Blob>(&param.value)) {
    return sqlite3_bind_blob64(statement, index, data_of(blob->bytes), blob->bytes.size(), SQLITE_TRANSIENT);
  }
  return sqlite3_bind_null(statement, index);
}

}  // namespace

bool Row::is_null(int column) const { return sqlite3_column_type(statement_, column) == SQLITE_NULL; }
int64_t Row::integer(int column) const { return sqlite3_column_int64(statement_, column); }
double Row::real(int column) const { return sqlite3_column_double(statement_, column); }

std::string_view Row::text(int column) const {
  const auto* bytes = static_cast<const char*>(sqlite3_column_blob(statement_, column));
  return {bytes, static_cast<size_t>(sqlite3_column_bytes(statement_, column))};
}

Rows::~Rows() {
  if (statement_ == nullptr) return;
  sqlite3_reset(statement_);
  sqlite3_clear_bindings(statement_);
  pool_->push_back(statement_);
}

bool Rows::next() {
  const int result = sqlite3_step(statement_);
  if (result != SQLITE_ROW && result != SQLITE_DONE) fail(sqlite3_db_handle(statement_));
  return result == SQLITE_ROW;
}

Database::Database(const Path& file, Access access) {
  // Counting memory takes a global lock at every allocation.
  [[maybe_unused]] static const int configured = sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
  const bool writes = access == Access::read_write;
  // SQLite would make it readable by all. An existing file is left alone: closing it would drop our locks.
  if (writes && file != ":memory:" && !os::exists(file))
    std::ignore = os::open_file(file, O_WRONLY | O_CREAT);
  const int flags =
      SQLITE_OPEN_NOMUTEX | (writes ? SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE : SQLITE_OPEN_READONLY);
  try {
    if (sqlite3_open_v2(file.c_str(), &handle_, flags, nullptr) != SQLITE_OK) fail(handle_);
    sqlite3_busy_timeout(handle_, 10'000);
    if (writes) {
      // A new file has nothing to lose while it changes mode, and that would take four syncs.
      script(std::string(os::size_of(file) == 0 ? "PRAGMA synchronous = OFF;" : "") +
             "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON;"
             "PRAGMA cache_size = -256; PRAGMA temp_store = MEMORY; PRAGMA secure_delete = FAST; PRAGMA "
             "journal_size_limit = 16777216");
    }
  } catch (const Failure&) {
    sqlite3_close_v2(handle_);
    throw;
  }
}

Database::~Database() {
  for (const auto& [sql, pool] : statements_) {
    for (sqlite3_stmt* statement : pool) sqlite3_finalize(statement);
  }
  sqlite3_close_v2(handle_);
}

void Database::script(const std::string& sql) {
  if (sqlite3_exec(handle_, sql.c_str(), nullptr, nullptr, nullptr) != SQLITE_OK) fail(handle_);
}

Rows Database::query(std::string_view sql, std::span<const Param> params) {
  auto known = statements_.find(sql);
  if (known == statements_.end()) known = statements_.emplace(sql, Rows::Pool()).first;
  Rows::Pool& pool = known->second;

  sqlite3_stmt* statement = nullptr;
  if (!pool.empty()) {
    statement = pool.back();
    pool.pop_back();
  } else if (sqlite3_prepare_v2(handle_, known->first.c_str(), -1, &statement, nullptr) != SQLITE_OK) {
    fail(handle_);
  }
  Rows rows(statement, pool);
  for (int index = 1; const Param& param : params) {
    if (bind_param(statement, index++, param) != SQLITE_OK) fail(handle_);
  }
  return rows;
}

int64_t Database::run(std::string_view sql, Params params) {
  for (Rows rows = query(sql, params); rows.next();) {
  }
  return sqlite3_changes64(handle_);
}

int64_t Database::last_rowid() const { return sqlite3_last_insert_rowid(handle_); }
bool Database::in_transaction() const { return sqlite3_get_autocommit(handle_) == 0; }

}  // namespace orcr::db
