#include "about_file.hpp"
#include "format/checksum.hpp"
#include "format/header.hpp"
#include "format/tables.hpp"
#include "hdf5/file.hpp"
#include "setup/agreement.hpp"
#include "stream/array_stream.hpp"

#include <selvage/core/detail/hash.hpp>
#include <selvage/io/checkpoint.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

namespace selvage {
namespace io = detail::io;

namespace {

constexpr char const* checkpoint_call = "selvage::Checkpoint";

template <class Value>
Value const& named(std::map<std::string, Value> const& all, char const* kind,
                   std::string const& name) {
  if (auto const found = all.find(name); found != all.end()) return found->second;
  constexpr int most_listed = 12;
  std::string others;
  int count = 0;
  for (auto const& entry : all)
    if (++count <= most_listed) others += (count > 1 ? ", " : "") + io::in_quotes(entry.first);
  if (count > most_listed) others += detail::concatenate(" and ", count - most_listed, " more");
  detail::fail("it has no ", kind, ' ', io::in_quotes(name), "; it has ",
               count > 0 ? others : "none");
}

/// Throws unless the array can take what was saved.
void require_match(io::HeldArray& array, detail::GivenField const& given, SavedField const& saved) {
  if (given.is_const) detail::fail("the View for ", io::in_quotes(array.name), " is const");
  if (array.record.columns == 0) array.record.columns = saved.components;
  if (array.record.described() != saved)
    detail::fail(io::in_quotes(array.name), " was saved as ", io::in_words(saved),
                 ", but is to be loaded as ", io::in_words(array.record.described()));
}

}  // namespace

struct Checkpoint::Opened {
  Opened(Communicator const& ranks, std::filesystem::path const& name)
      : comm(ranks),
        path(name),
        root(detail::hdf5::open_file(name)),
        header(io::read_header(root, attributes)) {
    if (comm.rank() == 0) io::check_sizes(root, header);
    for (auto& [set, saved] : header.particles) saved.own = own_rows(set).size();
  }

  std::string fingerprint() const {
    detail::Hash hash;
    hash.add(std::bit_cast<std::uint64_t>(header.time));
    for (auto const& [name, value] : attributes) hash.add(io::checksum(io::bytes_of(value)));
    for (io::SavedLevel const& level : header.mesh.levels)
      hash.add(io::checksum(std::as_bytes(std::span(level.boxes))));
    return detail::concatenate("the time ", header.time, " and the hash ", hash.value());
  }

  Range own_rows(std::string const& set) const {
    return io::share_of(header.particles_by_rank.at(set), comm.rank(), comm.size());
  }

  int level_for(io::HeldArray const& array, io::Holder const& holder) const {
    auto const& levels = header.mesh.levels;
    auto const found = std::ranges::find(levels, holder.domain, &io::SavedLevel::domain);
    if (found != levels.end()) return static_cast<int>(found - levels.begin());
    auto const axes = static_cast<int>(array.record.centring.size());
    std::string domains;
    for (io::SavedLevel const& level : levels)
      domains += (domains.empty() ? "" : " and ") + io::in_words(level.domain, axes);
    detail::fail("it has no level with the domain ", io::in_words(holder.domain, axes), "; it has ",
                 domains);
  }

  io::PartSource parts_for(int number, io::Holder const& holder, io::Record const& record) const {
    io::SavedLevel const& level = header.mesh.levels[number];
    if (io::holds_saved_boxes(level, holder)) return io::whole_boxes(level, holder, record);
    if (!searched.contains(number)) searched.emplace(number, io::searchable(level));
    return io::overlaps(level, searched.at(number), holder, record);
  }

  Communicator comm;
  std::filesystem::path path;
  detail::hdf5::Node root;
  Attributes attributes;
  io::Header header;
  mutable std::map<int, Layout<detail::max_dimension>> searched;  // by level, once it is needed
};

Checkpoint::Checkpoint(Communicator const& comm, std::filesystem::path const& path)
    : file_(io::about_file(comm, checkpoint_call, path, [&] {
        detail::require_agreement(comm, "its name", io::in_quotes(path.string()));
        auto opened = std::make_shared<Opened const>(comm, path);
        // Another run may have replaced it while the ranks were opening it.
        detail::require_agreement(comm, "its contents", opened->fingerprint());
        return opened;
      })) {}

int Checkpoint::dimension() const { return file_->header.mesh.dimension; }
int Checkpoint::level_count() const { return static_cast<int>(file_->header.mesh.levels.size()); }
double Checkpoint::time() const { return file_->header.time; }
std::vector<double> const& Checkpoint::spacing() const { return file_->header.spacing; }
std::vector<double> const& Checkpoint::origin() const { return file_->header.origin; }
SavedFields const& Checkpoint::fields() const { return file_->header.fields; }
Attributes const& Checkpoint::attributes() const { return file_->attributes; }

std::map<std::string, SavedParticles> const& Checkpoint::particles() const {
  return file_->header.particles;
}

template <int Dim>
Layout<Dim> Checkpoint::layout(int level) const {
  return io::about_file(checkpoint_call, file_->path, [&] {
    return io::restored_layout<Dim>(file_->header.mesh, level, file_->comm.size());
  });
}

template <int Dim>
Levels<Dim> Checkpoint::levels() const {
  return io::about_file(checkpoint_call, file_->path, [&] {
    return io::restored_levels<Dim>(file_->header.mesh, file_->comm.size());
  });
}

SavedField const& Checkpoint::field(std::string const& name) const {
  return *io::about_file(checkpoint_call, file_->path,
                         [&] { return &named(fields(), "field", name); });
}

SavedParticles const& Checkpoint::particles(std::string const& name) const {
  return *io::about_file(checkpoint_call, file_->path,
                         [&] { return &named(particles(), "particles", name); });
}

Attribute const& Checkpoint::attribute_like(std::string const& name,
                                            Attribute const& example) const {
  return *io::about_file(checkpoint_call, file_->path, [&] {
    constexpr std::array kinds{"an integer", "a double", "a string", "a vector of integers",
                               "a vector of doubles"};
    Attribute const* const found = &named(attributes(), "attribute", name);
    if (found->index() != example.index())
      detail::fail("the attribute ", io::in_quotes(name), " is ", kinds[found->index()],
                   ", and not ", kinds[example.index()]);
    return found;
  });
}

void Checkpoint::refuse_range(std::string const& name, std::int64_t value) const {
  detail::fail(checkpoint_call, ": ", io::in_quotes(file_->path.string()), ": the attribute ",
               io::in_quotes(name), " is ", value, ", which is beyond the type that was asked for");
}

void Checkpoint::load_field(detail::ExecRef exec, std::string const& name, detail::MeshRef boxes,
                            detail::GivenField const& field) const {
  Opened const& file = *file_;
  io::about_file(file.comm, "selvage::Checkpoint::load", file.path, [&] {
    SavedField const& saved = named(fields(), "field", name);
    io::HeldArray array = io::hold_field(exec, file.comm, boxes, name, field);
    require_match(array, field, saved);

    std::vector<std::pair<int, io::PartSource>> sources;
    for (io::Holder const& holder : array.levels) {
      int const level = file.level_for(array, holder);
      sources.emplace_back(level, file.parts_for(level, holder, array.record));
    }

    // No rank changes its field unless all can.
    file.comm.barrier();
    detail::hdf5::Node const group = file.root.open(io::field_group(name));
    for (std::size_t own = 0; own < sources.size(); ++own) {
      auto const& [level, parts] = sources[own];
      io::Holder const& holder = array.levels[own];
      detail::FieldAccess::info(holder.field)->freshness.make_stale(detail::parts_of(Parity::all));
      io::ArrayIndex const index(array.record, file.header.mesh.levels[level]);
      io::ArrayStream(exec, group, level, array.record, index, holder).read(parts);
    }
  });
}

void Checkpoint::load_arrays(detail::ExecRef exec, std::string const& name,
                             std::vector<NamedField> const& arrays) const {
  Opened const& file = *file_;
  io::about_file(file.comm, "selvage::Checkpoint::load_particles", file.path, [&] {
    SavedParticles const& set = named(particles(), "particles", name);
    std::vector<int> const& counts = file.header.particles_by_rank.at(name);
    std::vector<io::HeldArray> held;
    for (NamedField const& given : arrays) {
      SavedField const& saved = named(set.arrays, "array", given.name);
      io::HeldArray& array = held.emplace_back(io::hold_particles(exec, given, set.own));
      // Empty Views may not have told the save their components.
      if (set.total == 0) array.record.columns = 0;
      require_match(array, given.field, saved);
    }

    file.comm.barrier();
    for (io::HeldArray const& array : held) {
      io::ArrayIndex const index(array.record, counts);
      io::ArrayStream(exec, file.root.open(io::particle_group(name, array.name)), 0, array.record,
                      index, array.levels[0])
          .read(io::parts_of_particles(counts, file.own_rows(name)));
    }
  });
}

template Layout<1> Checkpoint::layout(int) const;
template Layout<2> Checkpoint::layout(int) const;
template Layout<3> Checkpoint::layout(int) const;
template Layout<4> Checkpoint::layout(int) const;
template Levels<1> Checkpoint::levels() const;
template Levels<2> Checkpoint::levels() const;
template Levels<3> Checkpoint::levels() const;

}  // namespace selvage
