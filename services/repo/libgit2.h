// What it takes to call libgit2 from C++.
#pragma once

#include <git2.h>

#include "common/base/result.h"

namespace orcr::repo {

// Owns what a libgit2 call puts in `out()`.
template <class T, void (*kFree)(T*)>
class Owned {
 public:
  Owned() = default;
  Owned(Owned&& other) noexcept : pointer_(std::exchange(other.pointer_, nullptr)) {}
  Owned& operator=(Owned&&) = delete;
  ~Owned() { kFree(pointer_); }
  T** out() { return &pointer_; }
  operator T*() const { return pointer_; }

 private:
  T* pointer_ = nullptr;
};

void start_libgit2();
std::string last_libgit2_error();
// An error if `code` is a failure: "cannot DOING: ...".
Status checked(int code, std::string_view doing);

git_oid to_oid(const std::string& hex);
std::string to_hex(const git_oid* id);

}  // namespace orcr::repo
