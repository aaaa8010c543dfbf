#pragma once

#include <selvage/comm/detail/engine/particle_engine.hpp>
#include <selvage/containers/detail/describe_view.hpp>
#include <selvage/core/detail/function_ref.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <vector>

namespace selvage::detail {

/// A View or a vector as it is now, with its type erased. Its first index counts the items.
struct ItemArray {
  std::byte* data = nullptr;
  ViewInfo view{};
  SpaceInfo space{};
  int alignment = 1;
  NumberKind addends = NumberKind::none;
  void const* object = nullptr;  ///< null if it was not given
  bool can_grow = false;
  LazyLabel view_label{};
  std::string const* vector_label = nullptr;

  std::string label() const { return vector_label != nullptr ? *vector_label : view_label.read(); }
};

/// What Selvage's own vectors are resized to before they are described.
struct VectorSizes {
  std::size_t least = 0;
  std::size_t most = std::numeric_limits<std::size_t>::max();

  std::size_t applied_to(std::size_t size) const { return std::clamp(size, least, most); }
};

enum class ItemRole : std::uint8_t { positions, velocities };

class ItemFields;

/// Adds a call's fields, for the instance that it is given.
using FieldAdder = FunctionRef<void(ItemFields&, void const*)>;

/// The fields of one call, as the columns that kernels copy. It allocates nothing once it is warm.
class ItemFields {
 public:
  /// `call` is how errors begin, and `dim` is how many coordinates matter.
  ItemFields(char const* call, int dim) : call_(call), dim_(dim) {}

  /// Replaces the fields, and checks them.
  void take(ParticleExec exec, FieldAdder add, VectorSizes const& sizes = {});

  // For a FieldAdder.

  VectorSizes const& vector_sizes() const { return sizes_; }
  /// Returns its number. An array that has two roles is one field.
  int add(ItemArray const& array);
  void begin_role(ItemRole role, NumberKind kind);
  /// `bytes` of each of a field's items are the role's next components.
  void add_components(int field, std::int64_t offset, std::int64_t bytes);
  std::int64_t item_bytes_of(int field) const { return fields_[field].record; }

  // Once they are taken.

  Columns columns() const { return columns_; }
  Coordinates const& positions() const { return positions_; }
  std::array<Coordinates, most_velocities> const& velocities() const { return velocities_; }
  int item_bytes() const { return item_bytes_; }
  /// Of all that ranks must agree on.
  std::uint64_t signature() const { return signature_; }
  std::string describe() const;

  ItemArray const& first() const { return fields_.front().array; }
  /// The first with fewer items than this, or null. Those that can grow may be left out.
  ItemArray const* shorter_than(std::int64_t items, bool even_if_it_can_grow) const;
  bool any_can_grow() const;
  /// The column whose first item has this address in it, or null.
  Column const* column_with(void const* address, Column const* other_than = nullptr) const;
  void require_distinct() const;
  void require_addends() const;

  /// Throws unless `exec` reaches it.
  void check_space(ParticleExec exec, ItemArray const& array) const;
  std::string naming(ItemArray const& array) const { return naming_view(call_, array.label()); }

 private:
  struct Field {
    ItemArray array;
    int record;
    int section = 0;
  };

  struct Role {
    ItemRole role;
    NumberKind kind;
    int components = 0;
    std::array<int, 3> fields{};
    std::array<int, 3> offsets{};
  };

  void lay_out();
  void add_columns(Field const& field);
  Coordinates coordinates_of(Role const& role) const;

  char const* call_;
  int dim_;
  VectorSizes sizes_;
  std::vector<Field> fields_;
  std::vector<Role> roles_;
  std::vector<Column> columns_;
  Coordinates positions_;
  std::array<Coordinates, most_velocities> velocities_{};
  int item_bytes_ = 0;
  std::uint64_t signature_ = 0;
};

}  // namespace selvage::detail
