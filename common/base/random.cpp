#include "common/base/random.h"

#include <unistd.h>

#include <cstdlib>

#include "common/base/time.h"

namespace orcr {

std::string new_uuid() {
  std::array<uint8_t, 16> bytes{};
  arc4random_buf(bytes.data(), bytes.size());
  const auto time = static_cast<uint64_t>(now());
  for (size_t at = 0; at < 6; ++at) bytes[at] = static_cast<uint8_t>(time >> (40 - (8 * at)));
  bytes[6] = 0x70U | (bytes[6] & 0x0FU);
  bytes[8] = 0x80U | (bytes[8] & 0x3FU);

  constexpr std::string_view kHex = "0123456789abcdef";
  std::string uuid;
  for (size_t at = 0; at < bytes.size(); ++at) {
    if (at == 4 || at == 6 || at == 8 || at == 10) uuid += '-';
    uuid += {kHex[bytes[at] >> 4U], kHex[bytes[at] & 0xFU]};
  }
  return uuid;
}

std::string random_word(size_t length) {
  constexpr std::string_view kLetters = "abcdefghijklmnopqrstuvwxyz0123456789";
  std::string word;
  while (word.size() < length) word += kLetters[arc4random_uniform(kLetters.size())];
  return word;
}

}  // namespace orcr
