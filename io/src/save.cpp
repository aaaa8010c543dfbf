#include "about_file.hpp"
#include "format/header.hpp"
#include "format/tables.hpp"
#include "format/vtk_groups.hpp"
#include "hdf5/file.hpp"
#include "partial_file.hpp"
#include "setup/agreement.hpp"
#include "setup/describe_domain.hpp"
#include "stream/array_stream.hpp"
#include "stream/cover_writer.hpp"
#include "stream/point_writer.hpp"

#include <selvage/io/save.hpp>

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

namespace selvage::detail {
namespace io {
namespace {

template <class OneLevel>
std::string describe_boxes(OneLevel const& boxes) {
  return describe_layout(layouts_of(boxes)[0]);
}

template <int Dim>
std::string describe_boxes(Levels<Dim> const& levels) {
  return describe_levels(levels);
}

/// One call's arguments once the ranks have agreed on them, and the steps that write them.
class Saver {
 public:
  Saver(ExecRef exec, Communicator const& comm, SaveRequest const& request)
      : exec_(exec), comm_(comm), request_(request) {
    take_mesh();
    for (auto const& [name, field] : request.fields)
      arrays_.push_back({hold_field(exec, comm, request.mesh, name, field), field_group(name)});
    for (NamedParticles const& set : request.particles) {
      if (!set.count.value) fail("the particles ", in_quotes(set.name), " have no count");
      std::int64_t const count = set.count.value.value_or(0);
      require_count(count);
      for (NamedField const& array : set.arrays)
        arrays_.push_back(
            {hold_particles(exec, array, count), particle_group(set.name, array.name), &set.name});
    }
    if (is_points()) find_positions();
  }

  void agree(std::filesystem::path const& path) {
    require_agreement(comm_, "its contents", summary(path));
    for (NamedParticles const& set : request_.particles) {
      auto const counts =
          comm_.all_gather(std::array{static_cast<int>(set.count.value.value_or(0))});
      if (!header_.particles_by_rank.emplace(set.name, counts).second)
        fail("two sets of particles are called ", in_quotes(set.name));
      header_.particles[set.name].total = share_of(counts, comm_.size() - 1, comm_.size()).end;
    }

    std::vector<std::int64_t> columns;
    columns.reserve(arrays_.size());
    for (Array const& array : arrays_) columns.push_back(array.record.columns);
    columns = comm_.max(columns);
    for (std::size_t a = 0; a < arrays_.size(); ++a) {
      Array& array = arrays_[a];
      if (array.record.columns != 0 && array.record.columns != columns[a])
        fail(in_quotes(array.name), " has ", array.record.columns, " components on rank ",
             comm_.rank(), ", but ", columns[a], " on another");
      array.record.columns = std::max<std::int64_t>(columns[a], 1);
      auto& names = array.set != nullptr ? header_.particles[*array.set].arrays : header_.fields;
      if (!names.emplace(array.name, array.record.described()).second)
        fail("two fields are called ", in_quotes(array.name));
    }
  }

  FileBytes bytes() const {
    constexpr double an_object = 4096;  // its header, and the gap that aligns it
    double skeleton = 8 * an_object;
    double values = 0;
    for (SavedLevel const& level : header_.mesh.levels) {
      skeleton += 2 * (an_object + static_cast<double>(level.boxes.size() * sizeof(SavedBox)));
      if (needs_cover_marks(header_.mesh)) values += static_cast<double>(level.cells());
    }
    for (auto const& [name, value] : request_.attributes)
      skeleton += an_object + static_cast<double>(bytes_of(value).size());
    for (auto const& [name, set] : header_.particles) {
      skeleton += an_object + 4.0 * comm_.size();
      if (is_points()) values += 5 * sizeof(double) * static_cast<double>(set.total);
    }
    for_each_dataset([&](Array const&, int, ArrayIndex const& index) {
      skeleton += 3 * an_object;
      values += index.bytes();
    });
    return {skeleton, skeleton + values};
  }

  /// All but the ranks' values. One rank does it, since HDF5's collectives may hang on an error.
  void write_skeleton(hdf5::Node const& root) const {
    write_header(root, header_, request_.attributes);
    auto const shown_in = is_points()
                              ? make_vtk_points(root, header_.particles.begin()->second.total)
                              : make_vtk_levels(root, header_);
    for_each_dataset([&](Array const& array, int level, ArrayIndex const& index) {
      Record const& record = array.record;
      hdf5::Node const group = root.open(array.group);
      bool const is_shown = shown_in.contains(level) && record.is_plain_numbers() &&
                            !record.is_staggered() && is_points() == (array.set != nullptr) &&
                            array.name != cover_marks_name;
      auto const values = hdf5::Dataset::make(is_shown ? shown_in.at(level) : group,
                                              is_shown ? link_name(array.name) : values_name(level),
                                              record.column_type(), {index.rows(), record.columns});
      if (is_shown) group.make_link(values_name(level), values);
      hdf5::Dataset::make(group, checksums_name(level), hdf5::type_of<std::uint64_t>(),
                          {index.blocks()});
    });
  }

  void write_values(hdf5::Node const& root, Writeback const& writeback) const {
    for_each_dataset([&](Array const& array, int level, ArrayIndex const& index) {
      Holder const& holder = array.levels[level];
      auto const parts = array.set != nullptr
                             ? parts_of_particles(counts_of(*array.set), own_rows(*array.set))
                             : whole_boxes(header_.mesh.levels[level], holder, array.record);
      ArrayStream(exec_, root.open(array.group), level, array.record, index, holder)
          .write(parts, writeback);
    });
    if (needs_cover_marks(header_.mesh)) write_cover_marks(root, header_.mesh, comm_.rank());
    if (is_points()) write_points(exec_, root, positions_, own_rows(request_.particles[0].name));
  }

 private:
  struct Array : HeldArray {
    std::string group;
    std::string const* set = nullptr;  // if it is of particles
  };

  bool is_points() const { return header_.mesh.dimension == 0; }

  std::vector<int> const& counts_of(std::string const& set) const {
    return header_.particles_by_rank.at(set);
  }

  Range own_rows(std::string const& set) const {
    return share_of(counts_of(set), comm_.rank(), comm_.size());
  }

  void take_mesh() {
    header_.mesh = to_saved(request_.mesh);
    if (is_points()) header_.mesh.ranks = comm_.size();
    with_boxes(request_.mesh,
               [&](auto const& boxes) { check_ranks("its boxes", layouts_of(boxes)[0], comm_); });
    header_.time = request_.time;
    for (int d = 0; d < header_.mesh.dimension; ++d) {
      double const spacing = header_.spacing.emplace_back(request_.spacing[d]);
      double const origin = header_.origin.emplace_back(request_.origin[d]);
      if (!std::isfinite(spacing) || spacing <= 0)
        fail(".spacing is ", spacing, " along axis ", d, "; it is positive and finite");
      if (!std::isfinite(origin)) fail(".origin is ", origin, " along axis ", d);
    }
  }

  void find_positions() {
    if (request_.positions.empty() || request_.positions.size() > 3)
      fail(".positions names ", request_.positions.size(), " arrays, and not 1 to 3");
    for (std::string const& name : request_.positions) {
      auto const found = std::ranges::find(arrays_, name, &Array::name);
      if (found == arrays_.end()) fail(".positions has ", in_quotes(name), ", which is no array");
      require_coordinates(*found);
      positions_.push_back(&*found);
    }
  }

  /// All that ranks can know alike without asking each other.
  std::string summary(std::filesystem::path const& path) const {
    std::string text = in_quotes(path.string());
    with_boxes(request_.mesh, [&](auto const& boxes) { text += ", " + describe_boxes(boxes); });
    for (Array const& array : arrays_) {
      SavedField one = array.record.described();
      one.components = 1;
      text += concatenate(", /", array.group, " in units of ", in_words(one));
    }
    for (NamedParticles const& set : request_.particles) text += ", the set " + in_quotes(set.name);
    for (std::string const& name : request_.positions) text += ", positions " + in_quotes(name);
    return text;
  }

  template <class Visit>
  void for_each_dataset(Visit const& visit) const {
    for (Array const& array : arrays_)
      for (int level = 0; level < std::ssize(array.levels); ++level)
        visit(array, level,
              array.set != nullptr ? ArrayIndex(array.record, counts_of(*array.set))
                                   : ArrayIndex(array.record, header_.mesh.levels[level]));
  }

  ExecRef exec_;
  Communicator const& comm_;
  SaveRequest const& request_;
  Header header_;
  std::vector<Array> arrays_;
  std::vector<HeldArray const*> positions_;
};

void write_file(ExecRef exec, Communicator const& comm, std::filesystem::path const& path,
                SaveRequest const& request) {
  Saver saver(exec, comm, request);
  saver.agree(path);

  std::optional<PartialFile> partial;
  if (comm.rank() == 0) {
    partial.emplace(path, saver.bytes());
    hdf5::create_file(partial->path(), [&](hdf5::Node const& root) { saver.write_skeleton(root); });
  }
  auto const letters = comm.all_gather(partial ? partial->path().string() : std::string());
  std::filesystem::path const shared(letters.begin(), letters.end());
  Writeback const writeback = request.sync ? Writeback(shared) : Writeback();
  hdf5::update_file(comm, shared,
                    [&](hdf5::Node const& root) { saver.write_values(root, writeback); });
  if (request.sync) sync_to_disk(shared);

  // Like every collective here, this throws if any rank has failed.
  comm.barrier();
  if (partial) partial->commit(request.sync);
}

}  // namespace
}  // namespace io

void save_file(ExecRef exec, Communicator const& comm, std::filesystem::path const& path,
               SaveRequest const& request) {
  bool const is_points = std::holds_alternative<std::monostate>(request.mesh);
  io::about_file(comm, is_points ? "selvage::save_points" : "selvage::save", path,
                 [&] { io::write_file(exec, comm, path, request); });
}

}  // namespace selvage::detail
