#include "array/linalg.hpp"

#include "array/algorithm.hpp"
#include "array/contraction.hpp"
#include "array/indexing.hpp"
#include "array/vendor_call.hpp"
#include "array/views.hpp"
#include "backend/vendor/blas.hpp"
#include "backend/vendor/factorisations.hpp"
#include "backend/vendor/spectra.hpp"

namespace gpuarr::linalg {
namespace {

using vendor::Stack;
using vendor::Vendor;

int64_t rows_of(const Array& a) { return a.shape()[a.ndim() - 2]; }
int64_t columns_of(const Array& a) { return a.shape().back(); }
int64_t count_of(const Array& a) { return a.size() / (rows_of(a) * columns_of(a)); }

bool is_batched(const Array& a) {
  return vendor::are_many_and_small(count_of(a), rows_of(a), columns_of(a));
}

Dims by_columns(size_t ndim) {
  Dims order = c_axis_order(ndim);
  std::swap(order[ndim - 2], order[ndim - 1]);
  return order;
}

// New matrices, as many as `a` has.
Array matrices_like(const Array& a, int64_t rows, int64_t columns, DType dtype) {
  Dims shape = a.shape();
  shape[a.ndim() - 2] = rows;
  shape.back() = columns;
  return Array::empty(shape, dtype, a.device(), by_columns(a.ndim()));
}

Array as_vectors(const Array& columns) { return squeeze(columns, {-1}); }

// One run of a routine that overwrites a copy of `source`.
class Call {
 public:
  Call(const Array& source, bool is_batched) : source_(source), is_batched_(is_batched) {}

  Array& copy() { return copy_; }
  const Array& statuses() const { return statuses_; }

  // Calls `routine(handles, scratch, stacks, statuses)`. The stacks are the copy and the `others`,
  // which are stored by columns. `library` is the one that has the routine.
  template <class Routine>
  void run(Vendor library, const std::vector<Array>& others, const Routine& routine) {
    try {
      attempt(library, others, routine);
    } catch (const vendor::LibraryShortage&) {
      source_.storage()->graph().pool().trim();
      attempt(library, others, routine);
    }
  }

  bool has_failed() const { return holds_true(statuses_); }

  void check(const char* complaint) const {
    if (has_failed()) fail(ErrorKind::LinearAlgebra, complaint);
  }

 private:
  // An array never moves, and it is among the operands of the call that follows these.
  static Array addresses_of(const Array& matrices) {
    const int64_t count = count_of(matrices);
    Array addresses = Array::empty({count}, DType::Int64, matrices.device());
    fill_sequence(addresses, Scalar::strong(static_cast<int64_t>(matrices.address())),
                  Scalar::strong(matrices.nbytes() / count));
    return addresses;
  }

  template <class Routine>
  void attempt(Vendor library, std::vector<Array> operands, const Routine& routine) {
    copy_ = astype(source_, source_.dtype(), by_columns(source_.ndim()));
    statuses_ = Array::empty({count_of(source_)}, DType::Int32, source_.device());
    operands.insert(operands.begin(), copy_);
    std::vector<Array> addresses;
    std::vector<const Array*> writes{&statuses_};
    for (const Array& operand : operands) {
      // Pivots, which come last, are passed as they lie.
      if (is_batched_ && is_inexact(operand.dtype())) addresses.push_back(addresses_of(operand));
      writes.push_back(&operand);
    }
    for (const Array& table : addresses) writes.push_back(&table);

    std::exception_ptr shortage;
    call_vendor(library, {}, writes, [&](Access& access, vendor::Handles& handles) {
      std::vector<Stack> stacks;
      for (const Array& each : operands) {
        std::byte* table =
            stacks.size() < addresses.size() ? access.write(addresses[stacks.size()]) : nullptr;
        stacks.push_back({each.dtype(), count_of(each), rows_of(each), columns_of(each),
                          access.write(each), table});
      }
      stacks.resize(4);  // those that were left out have no data
      library == Vendor::Blas ? void(handles.get<vendor::Blas>())
                              : void(handles.get<vendor::Solver>());
      // The copy may be spoilt by now, so `call_vendor` must not try again with it.
      try {
        routine(handles, access, stacks, write_as<int>(access, statuses_));
      } catch (const vendor::LibraryShortage&) {
        shortage = std::current_exception();
      }
    });
    if (shortage) std::rethrow_exception(shortage);
  }

  const Array& source_;
  bool is_batched_;
  Array copy_;
  Array statuses_;
};

Vendor library_for(bool batched) { return batched ? Vendor::Blas : Vendor::Solver; }

// Returns the pivots.
Array factor(Call& call, const Array& a, bool batched) {
  Array pivots = matrices_like(a, rows_of(a), 1, batched ? DType::Int32 : DType::Int64);
  call.run(library_for(batched), {pivots},
           [](auto& handles, Scratch& scratch, const auto& stacks, int* statuses) {
             vendor::getrf(handles, scratch, stacks[0], stacks[1], statuses);
           });
  return pivots;
}

// Nothing if some matrix did not converge.
std::vector<Array> jacobi_spectrum(const Array& a, bool vectors, bool full_matrices) {
  const int64_t n = columns_of(a);
  const Array values = matrices_like(a, n, 1, real_dtype(a.dtype()));
  const Array u = matrices_like(a, rows_of(a), rows_of(a), a.dtype());
  const Array v = matrices_like(a, n, n, a.dtype());
  Call call(a, false);
  call.run(Vendor::Solver, {values, u, v},
           [&](vendor::Handles& handles, Scratch& scratch, const auto& stacks, int* statuses) {
             vendor::gesvdj(handles.get<vendor::Solver>(), scratch, stacks[0], stacks[1], stacks[2],
                            stacks[3], vectors, statuses);
           });
  if (call.has_failed()) return {};
  if (!vectors) return {as_vectors(values)};
  return {as_vectors(values), full_matrices ? u : slice(u, u.ndim() - 1, 0, n),
          conjugated(matrix_transpose(v))};
}

// Nothing if some matrix is nearly singular. In single precision, most large ones would count as
// that, and on an H100 double precision takes only a tenth longer.
std::vector<Array> polar_spectrum(const Array& a, bool vectors, bool full_matrices) {
  const Array wide = as_dtype(a, promote_types(a.dtype(), DType::Float64));
  const int64_t m = rows_of(a);
  const int64_t n = columns_of(a);
  const Array values = matrices_like(a, n, 1, DType::Float64);
  const Array u = matrices_like(a, m, vectors && full_matrices ? m : n, wide.dtype());
  const Array v = matrices_like(a, n, n, wide.dtype());
  bool is_exact = false;
  Call call(wide, false);
  call.run(Vendor::Solver, {values, u, v},
           [&](vendor::Handles& handles, Scratch& scratch, const auto& stacks, int* statuses) {
             is_exact = vendor::gesvdp(handles.get<vendor::Solver>(), scratch, stacks[0], stacks[1],
                                       stacks[2], stacks[3], vectors, statuses);
           });
  if (!is_exact || call.has_failed()) return {};
  const Array narrow_values = as_dtype(as_vectors(values), real_dtype(a.dtype()));
  if (!vectors) return {narrow_values};
  return {narrow_values, as_dtype(u, a.dtype()),
          as_dtype(conjugated(matrix_transpose(v)), a.dtype())};
}

// On an H100, `gesvdp` is 4 to 5 times as fast as `gesvd` for a side of 2,048, and slower only
// below these.
constexpr int64_t kLeastPolarColumns = 8;
constexpr int64_t kLeastPolarColumnsForValues = 96;

std::vector<Array> tall_spectrum(const Array& a, bool vectors, bool full_matrices) {
  const int64_t m = rows_of(a);
  const int64_t n = columns_of(a);
  if (m <= vendor::kLongestJacobiSide) {
    std::vector<Array> results = jacobi_spectrum(a, vectors, full_matrices);
    if (!results.empty()) return results;
  } else if (n >= (vectors ? kLeastPolarColumns : kLeastPolarColumnsForValues)) {
    std::vector<Array> results = polar_spectrum(a, vectors, full_matrices);
    if (!results.empty()) return results;
  }
  std::vector<Array> results{matrices_like(a, n, 1, real_dtype(a.dtype()))};
  if (vectors) {
    results.push_back(matrices_like(a, m, full_matrices ? m : n, a.dtype()));
    results.push_back(matrices_like(a, n, n, a.dtype()));
  }
  Call call(a, false);
  call.run(Vendor::Solver, results,
           [](vendor::Handles& handles, Scratch& scratch, const auto& stacks, int* statuses) {
             vendor::gesvd(handles.get<vendor::Solver>(), scratch, stacks[0], stacks[1], stacks[2],
                           stacks[3], statuses);
           });
  call.check("SVD did not converge");
  results[0] = as_vectors(results[0]);
  return results;
}

}  // namespace

std::vector<Array> lu_factors(const Array& a) {
  Call call(a, is_batched(a));
  const Array pivots = factor(call, a, is_batched(a));
  return {call.copy(), as_vectors(pivots)};
}

Array solve(const Array& a, const Array& b) {
  const bool batched = is_batched(a) && columns_of(b) <= vendor::kMostBatchedColumns;
  Call factoring(a, batched);
  const Array pivots = factor(factoring, a, batched);
  Call solving(b, batched);
  solving.run(library_for(batched), {factoring.copy(), pivots},
              [](auto& handles, Scratch& scratch, const auto& stacks, int* /*statuses*/) {
                vendor::getrs(handles, scratch, stacks[1], stacks[2], stacks[0]);
              });
  factoring.check("Singular matrix");
  return solving.copy();
}

std::vector<Array> cholesky_factor(const Array& a) {
  Call call(a, is_batched(a));
  call.run(Vendor::Solver, {},
           [](auto& handles, Scratch& scratch, const auto& stacks, int* statuses) {
             vendor::potrf(handles, scratch, stacks[0], statuses);
           });
  return {call.copy(), call.statuses()};
}

std::vector<Array> qr_factors(const Array& a) {
  const Array scales = matrices_like(a, std::min(rows_of(a), columns_of(a)), 1, a.dtype());
  Call call(a, is_batched(a));
  call.run(library_for(is_batched(a)), {scales},
           [](auto& handles, Scratch& scratch, const auto& stacks, int* /*statuses*/) {
             vendor::geqrf(handles, scratch, stacks[0], stacks[1]);
           });
  return {call.copy(), as_vectors(scales)};
}

Array product_of_reflectors(const Array& reflectors, const Array& scales) {
  Call call(reflectors, false);
  call.run(Vendor::Solver, {expand_dims(densified(scales), {-1})},
           [](auto& handles, Scratch& scratch, const auto& stacks, int* /*statuses*/) {
             vendor::orgqr(handles, scratch, stacks[0], stacks[1]);
           });
  return call.copy();
}

std::vector<Array> hermitian_spectrum(const Array& a, bool vectors) {
  const Array values = matrices_like(a, rows_of(a), 1, real_dtype(a.dtype()));
  Call call(a, false);
  const auto converges_by = [&](const auto& routine) {
    call.run(Vendor::Solver, {values},
             [&](vendor::Handles& handles, Scratch& scratch, const auto& stacks, int* statuses) {
               routine(handles.get<vendor::Solver>(), scratch, stacks[0], stacks[1], vectors,
                       statuses);
             });
    return !call.has_failed();
  };
  // On an H100, Jacobi's method is up to three times as fast for these.
  const bool are_small = count_of(a) > 1 && rows_of(a) <= vendor::kLongestJacobiSide;
  if (!(are_small && converges_by(vendor::syevj)) && !converges_by(vendor::syevd)) {
    fail(ErrorKind::LinearAlgebra, "Eigenvalues did not converge");
  }
  if (!vectors) return {as_vectors(values)};
  return {as_vectors(values), call.copy()};
}

std::vector<Array> general_spectrum(const Array& a, bool vectors) {
  const int64_t n = rows_of(a);
  std::vector<Array> results{matrices_like(a, n, 1, promote_types(a.dtype(), DType::Complex64))};
  if (vectors) results.push_back(matrices_like(a, n, n, a.dtype()));
  Call call(a, false);
  call.run(Vendor::Solver, results,
           [](vendor::Handles& handles, Scratch& scratch, const auto& stacks, int* statuses) {
             vendor::geev(handles.get<vendor::Solver>(), scratch, stacks[0], stacks[1], stacks[2],
                          statuses);
           });
  call.check("Eigenvalues did not converge");
  results[0] = as_vectors(results[0]);
  return results;
}

std::vector<Array> singular_spectrum(const Array& a, bool vectors, bool full_matrices) {
  if (rows_of(a) >= columns_of(a)) return tall_spectrum(a, vectors, full_matrices);
  std::vector<Array> results = tall_spectrum(matrix_transpose(a), vectors, full_matrices);
  if (!vectors) return results;
  return {results[0], matrix_transpose(results[2]), matrix_transpose(results[1])};
}

}  // namespace gpuarr::linalg
