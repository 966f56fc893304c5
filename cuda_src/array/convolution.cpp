#include "array/convolution.hpp"

#include "array/contraction.hpp"
#include "array/ufunc.hpp"
#include "array/windows.hpp"
#include "backend/vendor/dnn_convolution.hpp"

namespace gpuarr {
namespace {

// Those of space count from 0.
constexpr int64_t kSample = -1;
constexpr int64_t kGroup = -2;
constexpr int64_t kIn = -3;
constexpr int64_t kOut = -4;

class Convolution {
 public:
  Convolution(ConvolutionPass pass, const Array& first, const Array& second, const Dims& shape,
              Window window, int64_t groups)
      : pass_(pass),
        first_(first),
        second_(second),
        input_(pass == ConvolutionPass::InputGradient ? shape : first.shape()),
        weight_(pass == ConvolutionPass::Forward         ? second.shape()
                : pass == ConvolutionPass::InputGradient ? first.shape()
                                                         : shape),
        groups_(groups),
        dtype_(layer_dtype(promote_types(first.dtype(), second.dtype()))) {
    check_device(second, first.device());
    checked_byte_count(shape, itemsize(dtype_));
    if (input_.size() != weight_.size() || weight_.size() < 3) {
      refuse("they need the same number of axes, from 3 to 5");
    }
    window.size = Dims(weight_.begin() + 2, weight_.end());
    window_ = checked_window(std::move(window), input_);
    if (groups < 1 || weight_[0] % groups != 0 || input_[1] % groups != 0 ||
        input_[1] / groups != weight_[1]) {
      refuse("their channels do not make ", groups, " group", groups == 1 ? "" : "s");
    }
    output_ = slid_shape(window_, input_, weight_[0]);
    if (pass != ConvolutionPass::Forward && second.shape() != output_) {
      refuse("their output has shape ", output_, ", not ", second.shape());
    }
  }

  Array run() const {
    // A gradient for the input is laid out as that for the output.
    const DnnLayout layout(pass_ == ConvolutionPass::InputGradient ? second_ : first_, dtype_);
    if (first_.size() == 0 || second_.size() == 0) return zeros(result_shape(), dtype_);
    if (vendor::serves(vendor::Vendor::Dnn, first_.device())) {
      if (const std::optional<Array> result = by_cudnn(layout)) return *result;
    }
    const Array sums = pass_ == ConvolutionPass::Forward         ? output()
                       : pass_ == ConvolutionPass::InputGradient ? input_gradient()
                                                                 : weight_gradient();
    return densified(as_dtype(sums, dtype_), layout.order());
  }

 private:
  template <class... Parts>
  [[noreturn]] void refuse(const Parts&... reason) const {
    fail(ErrorKind::Value, "an input of shape ", input_, " does not fit a weight of shape ",
         weight_, ": ", reason...);
  }

  const Dims& result_shape() const {
    if (pass_ == ConvolutionPass::Forward) return output_;
    return pass_ == ConvolutionPass::InputGradient ? input_ : weight_;
  }

  std::optional<Array> by_cudnn(const DnnLayout& layout) const {
    const Array first = layout.prepared(first_);
    const Array second = layout.prepared(second_);
    Array result = layout.empty(result_shape());
    const Array& input = pass_ == ConvolutionPass::InputGradient ? result : first;
    const Array& output = pass_ == ConvolutionPass::Forward ? result : second;
    const Array& weight = pass_ == ConvolutionPass::Forward         ? second
                          : pass_ == ConvolutionPass::InputGradient ? first
                                                                    : result;
    bool is_done = false;
    call_vendor(vendor::Vendor::Dnn, {&first, &second}, {&result},
                [&](Access& access, vendor::Handles& handles) {
                  is_done = vendor::convolve(
                      handles.get<vendor::Dnn>(), access,
                      {pass_, layout.tensor(access, input), layout.tensor(access, weight),
                       layout.tensor(access, output), window_});
                });
    return is_done ? std::optional(result) : std::nullopt;
  }

  // The rest is for the cpu device, and for what cuDNN cannot do with the same bits on every run: a
  // matrix product for each element of the kernel.

  DType sum_dtype() const { return summing_dtype(dtype_); }

  Array zeros(const Dims& shape, DType dtype) const {
    Array result = Array::empty(shape, dtype, first_.device());
    assign(result, Scalar::weak(0.0));
    return result;
  }

  // An input or an output, with its channels split into groups.
  Tensor grouped(const Array& array, int64_t channel) const {
    Dims shape{array.shape()[0], groups_, array.shape()[1] / groups_};
    Dims strides{array.strides()[0], shape[2] * array.strides()[1], array.strides()[1]};
    Dims labels{kSample, kGroup, channel};
    for (size_t axis = 2; axis < array.ndim(); ++axis) {
      shape.push_back(array.shape()[axis]);
      strides.push_back(array.strides()[axis]);
      labels.push_back(static_cast<int64_t>(axis) - 2);
    }
    return {array.view(shape, strides), labels};
  }

  Tensor weights_at(const Array& weight, const Dims& position) const {
    int64_t shift = 0;
    for (size_t i = 0; i < position.size(); ++i) shift += position[i] * weight.strides()[i + 2];
    const int64_t outputs = weight_[0] / groups_;
    const Dims strides{outputs * weight.strides()[0], weight.strides()[0], weight.strides()[1]};
    return {weight.view({groups_, outputs, weight_[1]}, strides, shift), {kGroup, kOut, kIn}};
  }

  void add_product(const Tensor& sums, const Tensor& left, const Tensor& right) const {
    const Array product = contract(left, right, {sums.labels, sum_dtype()});
    apply(Ufunc::Add, {sums.array, product}, {.out = {&sums.array}});
  }

  Array padded_input() const {
    return with_padding(first_, window_, Scalar::weak(0.0), sum_dtype());
  }

  Array output() const {
    Array sums = zeros(output_, sum_dtype());
    for_each_tap(padded_input(), window_, output_, [&](const Dims& position, const Array& view) {
      add_product(grouped(sums, kOut), weights_at(second_, position), grouped(view, kIn));
    });
    return sums;
  }

  Array input_gradient() const {
    const Array sums =
        padded_canvas(input_, window_, Scalar::weak(0.0), sum_dtype(), first_.device());
    for_each_tap(sums, window_, output_, [&](const Dims& position, const Array& view) {
      add_product(grouped(view, kIn), weights_at(first_, position), grouped(second_, kOut));
    });
    return without_padding(sums, window_);
  }

  Array weight_gradient() const {
    Array sums = zeros(weight_, sum_dtype());
    for_each_tap(padded_input(), window_, output_, [&](const Dims& position, const Array& view) {
      add_product(weights_at(sums, position), grouped(second_, kOut), grouped(view, kIn));
    });
    return sums;
  }

  ConvolutionPass pass_;
  const Array& first_;
  const Array& second_;
  Dims input_;  // the three shapes
  Dims weight_;
  Dims output_;
  Window window_;
  int64_t groups_;
  DType dtype_;
};

}  // namespace

Array convolution(ConvolutionPass pass, const Array& first, const Array& second, const Dims& shape,
                  Window window, int64_t groups) {
  return Convolution(pass, first, second, shape, std::move(window), groups).run();
}

}  // namespace gpuarr
