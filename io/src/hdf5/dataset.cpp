#include "hdf5/dataset.hpp"

#include <selvage/core/error.hpp>

#include <array>
#include <cerrno>

namespace selvage::detail::hdf5 {
namespace {

using Extents = std::array<hsize_t, 2>;

Handle space_of(Shape const& shape) {
  if (shape.is_scalar) return Handle(H5Screate(H5S_SCALAR));
  Extents const extents{static_cast<hsize_t>(shape.rows), static_cast<hsize_t>(shape.columns)};
  return Handle(H5Screate_simple(shape.columns == 1 ? 1 : 2, extents.data(), nullptr));
}

}  // namespace

Dataset Dataset::make(Node const& parent, std::string const& name, hid_t type, Shape const& shape) {
  Handle const creation(H5Pcreate(H5P_DATASET_CREATE));
  checked(H5Pset_alloc_time(creation, H5D_ALLOC_TIME_EARLY));
  checked(H5Pset_fill_time(creation, H5D_FILL_TIME_NEVER));
  checked(H5Pset_obj_track_times(creation, false));
  Handle made(H5Dcreate2(parent.id(), name.c_str(), type, space_of(shape), link_creation(),
                         creation, H5P_DEFAULT),
              "make", parent.path_of(name));
  return Dataset({std::move(made), parent.path_of(name)});
}

Dataset::Dataset(Node const& parent, std::string const& name) : Dataset(parent.open(name)) {}

Dataset::Dataset(Node node) : Node(std::move(node)), type_(H5Dget_type(id()), "read", path()) {
  Handle const creation(H5Dget_create_plist(id()), "read", path());
  if (H5Pget_layout(creation) == H5D_VIRTUAL || H5Pget_external_count(creation) != 0)
    fail(path(), " has its values in another file");
  is_compressed_ = H5Pget_nfilters(creation) > 0;

  Handle const space(H5Dget_space(id()), "read", path());
  int const axes = checked(H5Sget_simple_extent_ndims(space));
  Extents extents{1, 1};
  if (axes > 2) fail(path(), " has ", axes, " axes");
  checked(H5Sget_simple_extent_dims(space, extents.data(), nullptr));
  shape_ = {static_cast<std::int64_t>(extents[0]), static_cast<std::int64_t>(extents[1]),
            axes == 0};
}

void Dataset::require(hid_t type, Shape const& shape) const {
  if (!has_type(type)) fail(path(), " has values of the wrong type");
  if (shape_ != shape)
    fail(path(), " is ", shape_.rows, " x ", shape_.columns, ", and not ", shape.rows, " x ",
         shape.columns);
}

std::size_t Dataset::plausible_bytes(double most_compression) const {
  hsize_t file_bytes = 0;
  checked(H5Fget_filesize(Handle(H5Iget_file_id(id())), &file_bytes));
  double const bytes = static_cast<double>(shape_.rows) * static_cast<double>(shape_.columns) *
                       static_cast<double>(H5Tget_size(type_));
  if (shape_.rows < 0 || shape_.columns < 1 ||
      bytes > static_cast<double>(file_bytes) * (is_compressed_ ? most_compression : 1))
    fail(path(), " claims ", bytes, " bytes, but the file has ", file_bytes);
  return static_cast<std::size_t>(bytes);
}

Range Dataset::bytes_in_file(Range rows) const {
  haddr_t const start = H5Dget_offset(id());
  auto const byte_at = [&](std::int64_t row) {
    return static_cast<std::int64_t>(start + row * shape_.columns * H5Tget_size(type_));
  };
  return {byte_at(rows.begin), byte_at(rows.end)};
}

void Dataset::write(std::int64_t first_row, std::int64_t rows, void const* values) const {
  if (rows == 0) return;
  auto const [in_memory, in_file] = select(first_row, rows);
  errno = 0;
  checked(H5Dwrite(id(), type_, in_memory, in_file, H5P_DEFAULT, values), "write", path());
}

void Dataset::read(std::int64_t first_row, std::int64_t rows, void* values) const {
  if (rows == 0) return;
  auto const [in_memory, in_file] = select(first_row, rows);
  checked(H5Dread(id(), type_, in_memory, in_file, H5P_DEFAULT, values), "read", path());
}

Dataset::Selection Dataset::select(std::int64_t first_row, std::int64_t rows) const {
  Selection selection{space_of({rows, shape_.columns, shape_.is_scalar}),
                      Handle(H5Dget_space(id()))};
  Extents const start{static_cast<hsize_t>(first_row), 0};
  Extents const count{static_cast<hsize_t>(rows), static_cast<hsize_t>(shape_.columns)};
  if (!shape_.is_scalar)
    checked(H5Sselect_hyperslab(selection.in_file, H5S_SELECT_SET, start.data(), nullptr,
                                count.data(), nullptr));
  return selection;
}

}  // namespace selvage::detail::hdf5
