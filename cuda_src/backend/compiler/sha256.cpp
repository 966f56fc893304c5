// The names of the words and functions are those of the standard, FIPS 180-4.

#include "backend/compiler/sha256.hpp"

#include <array>
#include <bit>

namespace gpuarr::compiler {
namespace {

constexpr size_t kBlockBytes = 64;
using State = std::array<uint32_t, 8>;

constexpr bool is_prime(uint32_t number) {
  for (uint32_t divisor = 2; divisor * divisor <= number; ++divisor) {
    if (number % divisor == 0) return false;
  }
  return true;
}

// The first 32 bits after the point of the square or cube root of a number below 512.
constexpr uint32_t root_fraction(uint32_t number, int degree) {
  const __uint128_t scaled = __uint128_t{number} << (32 * degree);
  uint64_t root = 0;
  for (uint64_t bit = uint64_t{1} << 36; bit != 0; bit >>= 1) {
    __uint128_t power = 1;
    for (int i = 0; i < degree; ++i) power *= root | bit;
    if (power <= scaled) root |= bit;
  }
  return static_cast<uint32_t>(root);
}

template <size_t Count>
constexpr std::array<uint32_t, Count> roots_of_primes(int degree) {
  std::array<uint32_t, Count> fractions{};
  uint32_t number = 2;
  for (uint32_t& fraction : fractions) {
    while (!is_prime(number)) ++number;
    fraction = root_fraction(number++, degree);
  }
  return fractions;
}

constexpr State kInitialState = roots_of_primes<8>(2);
constexpr auto kRoundConstants = roots_of_primes<64>(3);

uint32_t big_sigma(uint32_t x, int first, int second, int third) {
  return std::rotr(x, first) ^ std::rotr(x, second) ^ std::rotr(x, third);
}

uint32_t small_sigma(uint32_t x, int first, int second, int shift) {
  return std::rotr(x, first) ^ std::rotr(x, second) ^ (x >> shift);
}

void absorb_block(State& state, std::string_view block) {
  std::array<uint32_t, 64> w{};
  for (size_t i = 0; i < kBlockBytes; ++i) {
    w[i / 4] = w[i / 4] << 8 | static_cast<uint8_t>(block[i]);
  }
  for (size_t t = 16; t < w.size(); ++t) {
    w[t] =
        small_sigma(w[t - 2], 17, 19, 10) + w[t - 7] + small_sigma(w[t - 15], 7, 18, 3) + w[t - 16];
  }
  State working = state;
  for (size_t t = 0; t < w.size(); ++t) {
    const auto [a, b, c, d, e, f, g, h] = working;
    const uint32_t choice = (e & f) ^ (~e & g);
    const uint32_t majority = (a & b) ^ (a & c) ^ (b & c);
    const uint32_t t1 = h + big_sigma(e, 6, 11, 25) + choice + kRoundConstants[t] + w[t];
    const uint32_t t2 = big_sigma(a, 2, 13, 22) + majority;
    working = {t1 + t2, a, b, c, d + t1, e, f, g};
  }
  for (size_t i = 0; i < state.size(); ++i) state[i] += working[i];
}

// Returns what is left over after the whole blocks.
std::string_view absorb(State& state, std::string_view bytes) {
  for (; bytes.size() >= kBlockBytes; bytes.remove_prefix(kBlockBytes)) absorb_block(state, bytes);
  return bytes;
}

}  // namespace

std::string sha256(std::string_view message) {
  State state = kInitialState;
  std::string tail(absorb(state, message));
  const uint64_t bits = 8 * message.size();
  tail += '\x80';
  tail.resize(round_up(tail.size() + sizeof(bits), kBlockBytes) - sizeof(bits));
  for (int shift = 56; shift >= 0; shift -= 8) tail += static_cast<char>(bits >> shift);
  absorb(state, tail);

  std::string digest;
  for (const uint32_t word : state) {
    for (int shift = 28; shift >= 0; shift -= 4) digest += "0123456789abcdef"[word >> shift & 15];
  }
  return digest;
}

}  // namespace gpuarr::compiler
