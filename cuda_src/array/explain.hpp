#pragma once

#include <string>

#include "array/array.hpp"

namespace gpuarr {

// Says what using the array would compute, in the words of a listing. Evaluates nothing.
std::string explain(const Array& array);

}  // namespace gpuarr
