#pragma once

// Portable; see Note [Portable headers].

namespace gpuarr {

// What a functor with two outputs returns.
template <class First, class Second>
struct Pair {
  First first;
  Second second;
};

template <class T>
inline constexpr bool is_pair = false;
template <class First, class Second>
inline constexpr bool is_pair<Pair<First, Second>> = true;

}  // namespace gpuarr
