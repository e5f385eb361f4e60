// SQLite, with prepared statements kept for reuse.
//
//   db.run("UPDATE cars SET colour = ? WHERE name = ?", {Colour::red, name});
//   for (const db::Row& row : db.query("SELECT name, seats FROM cars")) use(row.text(0), row.get<int>(1));
//   std::optional<int64_t> count = db.one<int64_t>("SELECT count(*) FROM cars");
#pragma once

#include <stdexcept>
#include <unordered_map>
#include <variant>

#include "common/os/file.h"
#include "common/wire/node.h"

struct sqlite3;
struct sqlite3_stmt;

namespace orcr::db {

// A full disk, a damaged file, a broken constraint. No caller can mend these, so they are thrown; the
// service runtime undoes the request's writes and answers `server_error`.
class Failure : public std::runtime_error {
 public:
  enum class Kind : uint8_t { other, damage };
  explicit Failure(const std::string& what, Kind kind = Kind::other)
      : std::runtime_error(what), kind_(kind) {}

  // The file's content is at fault, and not the disk or the statement.
  [[nodiscard]] bool is_damage() const { return kind_ == Kind::damage; }

 private:
  Kind kind_;
};

// A value for a `?`. Enums are stored by name, and wire::Raw as a blob.
struct Param {
  struct Blob {
    std::string_view bytes;
  };
  std::variant<std::nullptr_t, int64_t, double, std::string_view, Blob> value;

  Param(std::nullptr_t) {}
  Param(std::integral auto number) : value(static_cast<int64_t>(number)) {}
  Param(double number) : value(number) {}
  Param(const char* text) : value(std::string_view(text)) {}
  Param(std::string_view text) : value(text) {}
  Param(const std::string& text) : value(std::string_view(text)) {}
  Param(const wire::Raw& raw) : value(Blob{raw.bytes}) {}
  Param(wire::Choice auto choice) : value(name_of(choice)) {}
  template <class T>
  Param(const std::optional<T>& maybe) : Param(maybe ? Param(*maybe) : Param(nullptr)) {}
};
using Params = std::initializer_list<Param>;

class Row {
 public:
  explicit Row(sqlite3_stmt* statement) : statement_(statement) {}

  [[nodiscard]] bool is_null(int column) const;
  [[nodiscard]] int64_t integer(int column) const;
  [[nodiscard]] double real(int column) const;
  // Of text or a blob. Valid until the next row.
  [[nodiscard]] std::string_view text(int column) const;

  // A number, string, enum or wire::Raw; any other declared type is read from a blob that wire::pack made.
  template <class T>
  [[nodiscard]] T get(int column) const {
    if constexpr (std::is_integral_v<T>) {
      return static_cast<T>(integer(column));
    } else if constexpr (std::is_same_v<T, double>) {
      return real(column);
    } else if constexpr (std::is_same_v<T, std::string> || std::is_same_v<T, wire::Raw>) {
      return T{std::string(text(column))};
    } else if constexpr (wire::Choice<T>) {
      if (const auto choice = enum_named<T>(text(column))) return *choice;
      throw Failure("unknown stored value " + std::string(text(column)));
    } else {
      auto value = wire::unpack<T>(text(column));
      if (!value) throw Failure("damaged record: " + value.error().message, Failure::Kind::damage);
      return std::move(*value);
    }
  }

  template <class T>
  [[nodiscard]] std::optional<T> maybe(int column) const {
    return is_null(column) ? std::nullopt : std::optional<T>(get<T>(column));
  }

 protected:
  sqlite3_stmt* statement_;
};

// A running query, and a range over its rows.
class Rows : public Row {
 public:
  using Pool = std::vector<sqlite3_stmt*>;
  Rows(sqlite3_stmt* statement, Pool& pool) : Row(statement), pool_(&pool) {}
  Rows(Rows&& other) noexcept : Row(std::exchange(other.statement_, nullptr)), pool_(other.pool_) {}
  Rows& operator=(Rows&&) = delete;
  ~Rows();

  bool next();

  struct Iterator {
    Rows* rows;
    const Row& operator*() const { return *rows; }
    void operator++() {
      if (!rows->next()) rows = nullptr;
    }
    bool operator==(const Iterator&) const = default;
  };
  Iterator begin() { return {next() ? this : nullptr}; }
  static Iterator end() { return {nullptr}; }

 private:
  Pool* pool_;
};

// One connection, for one thread at a time.
class Database {
 public:
  enum class Access : uint8_t { read_only, read_write };

  // For writing it is created if need be, in WAL mode with synchronous=FULL. Throws Failure.
  explicit Database(const Path& file, Access access = Access::read_write);
  Database(const Database&) = delete;
  Database& operator=(const Database&) = delete;
  ~Database();

  // Several statements, without parameters.
  void script(const std::string& sql);

  // Parameters are copied, so they may be temporaries.
  Rows query(std::string_view sql, std::span<const Param> params);
  Rows query(std::string_view sql, Params params = {}) {
    return query(sql, std::span(params.begin(), params.size()));
  }

  // Returns how many rows changed.
  int64_t run(std::string_view sql, Params params = {});
  [[nodiscard]] int64_t last_rowid() const;

  // The first column of the first row, unless there is no row or it is null.
  template <class T>
  std::optional<T> one(std::string_view sql, Params params = {}) {
    Rows rows = query(sql, params);
    return rows.next() ? rows.maybe<T>(0) : std::nullopt;
  }

  // The first column of every row.
  template <class T>
  std::vector<T> all(std::string_view sql, Params params = {}) {
    std::vector<T> values;
    for (const Row& row : query(sql, params)) values.push_back(row.get<T>(0));
    return values;
  }

  [[nodiscard]] bool in_transaction() const;
  [[nodiscard]] sqlite3* handle() const { return handle_; }

 private:
  struct TextHash : std::hash<std::string_view> {
    using is_transparent = void;
  };
  sqlite3* handle_ = nullptr;
  std::unordered_map<std::string, Rows::Pool, TextHash, std::equal_to<>> statements_;
};

}  // namespace orcr::db
