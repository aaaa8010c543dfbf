selvage_add_layer(io
  src/checkpoint.cpp
  src/format/array_index.cpp
  src/format/checksum.cpp
  src/format/header.cpp
  src/format/link_names.cpp
  src/format/mesh.cpp
  src/format/record.cpp
  src/format/tables.cpp
  src/format/vtk_groups.cpp
  src/hdf5/dataset.cpp
  src/hdf5/file.cpp
  src/hdf5/handle.cpp
  src/hdf5/node.cpp
  src/partial_file.cpp
  src/save.cpp
  src/stream/array_stream.cpp
  src/stream/batches.cpp
  src/stream/cover_writer.cpp
  src/stream/holder.cpp
  src/stream/parts.cpp
  src/stream/point_writer.cpp
  src/stream/record_copy.cpp
  src/stream/windows.cpp
  src/stream/writeback.cpp)

# Fields reach a file through the compiler and the engine that exchanges use.
target_include_directories(selvage_io PRIVATE src ../comm/src)
target_link_libraries(selvage_io PUBLIC Selvage::comm PRIVATE HDF5::HDF5)
