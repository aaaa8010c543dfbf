#include "stream/point_writer.hpp"

#include "format/link_names.hpp"
#include "hdf5/dataset.hpp"
#include "stream/record_copy.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <numeric>
#include <vector>

namespace selvage::detail::io {
namespace {

template <class Number>
double read_as(std::byte const* bytes) {
  Number number{};
  std::memcpy(&number, bytes, sizeof number);
  return number;
}

double coordinate_at(Record const& record, std::byte const* bytes) {
  if (record.kind == ScalarKind::signed_integer) return read_as<int>(bytes);
  return record.column_bytes == sizeof(float) ? read_as<float>(bytes) : read_as<double>(bytes);
}

}  // namespace

void require_coordinates(HeldArray const& array) {
  std::string const type = array.record.described().type;
  if (type != "float64" && type != "float32" && type != "int32")
    fail(in_quotes(array.name), " is ", type, ", but positions are doubles, floats or ints");
}

void write_points(ExecRef exec, hdf5::Node const& root, std::span<HeldArray const* const> positions,
                  Range rows) {
  hdf5::Dataset const point_values(root, "VTKHDF/Points");
  hdf5::Dataset const connectivity(root, "VTKHDF/Vertices/Connectivity");
  hdf5::Dataset const offsets(root, "VTKHDF/Vertices/Offsets");

  constexpr std::int64_t buffer_bytes = std::int64_t{4} << 20U;
  std::int64_t widest = 3 * sizeof(double);
  for (HeldArray const* const array : positions) widest = std::max(widest, array->record.bytes());
  std::vector<std::byte> packed;
  std::vector<std::array<double, 3>> points;
  std::vector<std::int64_t> numbers;

  for (std::int64_t done = 0; done < rows.size(); done += std::ssize(points)) {
    std::int64_t const count = std::min(rows.size() - done, buffer_bytes / widest);
    Box<1> const some{{static_cast<int>(done)}, {static_cast<int>(done + count)}};
    Window const window{{}, {{0, with_axes<max_dimension>(some), 0, {1}}}, count};
    points.assign(count, {});
    int axis = 0;
    for (HeldArray const* const array : positions) {
      Record const& record = array->record;
      packed.resize(count * record.bytes());
      pack_window(exec, array->levels[0], window, record.bytes(), packed.data());
      for (std::int64_t column = 0; column < record.columns && axis < 3; ++column, ++axis)
        for (std::int64_t p = 0; p < count; ++p)
          points[p][axis] =
              coordinate_at(record, &packed[p * record.bytes() + column * record.column_bytes]);
    }
    point_values.write(rows.begin + done, count, points.data());

    // Vertex n is point n alone.
    numbers.resize(count);
    std::iota(numbers.begin(), numbers.end(), rows.begin + done);
    connectivity.write(rows.begin + done, count, numbers.data());
    offsets.write(rows.begin + done, count, numbers.data());
  }
}

}  // namespace selvage::detail::io
