#pragma once

#include <selvage/containers/access.hpp>
#include <selvage/containers/detail/describe_view.hpp>
#include <selvage/containers/detail/site_mover.hpp>
#include <selvage/containers/field_ref.hpp>
#include <selvage/containers/lattice.hpp>
#include <selvage/containers/site_list.hpp>
#include <selvage/containers/site_view.hpp>
#include <selvage/containers/wrap_factor.hpp>

#include <Kokkos_Core.hpp>

#include <memory>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

namespace selvage {

struct SiteFieldOptions {
  /// A factor's components are planes.
  std::vector<WrapFactor> factors{};
};

namespace detail {

/// Checks a View by site and plane, and the factors.
template <int Dim>
FieldShape shape_of_sites(std::string const& subject, Lattice<Dim> const& lattice,
                          ViewInfo const& view, int planes, std::vector<WrapFactor> const& factors);

}  // namespace detail

/// A T for each site of a lattice and its halo, as a structure of arrays over T's scalar type.
///
/// That is found for any plain struct of one kind of number. Like a View, a const field has
/// writable data. Whatever may write makes halos stale, for `LatticeHalo::refresh`. That must be
/// alike on all ranks, so where only some `set` or `scatter`, all call `mark_changed()`.
template <class T, class MemorySpace = Kokkos::DefaultExecutionSpace::memory_space,
          class Scalar = detail::ScalarOf<T>>
class SiteField {
  static_assert(std::is_trivially_copyable_v<T>, "a site's element must be trivially copyable");
  static_assert(sizeof(T) % sizeof(Scalar) == 0,
                "a site's element must be a whole number of scalars");

 public:
  using value_type = T;
  using scalar_type = Scalar;
  using memory_space = MemorySpace;

  static constexpr int planes = SiteView<T, Scalar>::planes;

  SiteField() = default;

  /// It starts out zero.
  template <detail::ExecutionSpace Exec, int Dim>
  SiteField(Exec const& exec, std::string const& label, Lattice<Dim> const& lattice,
            SiteFieldOptions const& options = {}) {
    static_assert(detail::can_reach<Exec, MemorySpace>,
                  "this execution space cannot zero the SiteField");
    // Planes an odd number of cache lines apart do not crowd into the same sets of a cache.
    constexpr std::int64_t per_line = sizeof(Scalar) < 128 ? 128 / sizeof(Scalar) : 1;
    std::int64_t const stride = ((lattice.size() + per_line - 1) / per_line | 1) * per_line;
    adopt(lattice, allocate(exec, label, stride), options);
  }

  /// In a View of the user's by site and plane, with stride 1 along the sites. It may have spare
  /// sites.
  template <int Dim, detail::StridedView View>
  SiteField(Lattice<Dim> const& lattice, View const& view, SiteFieldOptions const& options = {}) {
    static_assert(View::rank() == 2 && std::is_same_v<typename View::value_type, Scalar>,
                  "a SiteField needs a View<scalar_type**>, by site and plane");
    adopt(lattice, view, options);
  }

  SiteField(SiteField&&) noexcept = default;
  SiteField& operator=(SiteField&&) noexcept = default;
  SiteField(SiteField const&) = delete;
  SiteField& operator=(SiteField const&) = delete;
  ~SiteField() = default;

  /// Its halos are as fresh as this one's.
  template <detail::ExecutionSpace Exec>
  SiteField clone(Exec const& exec) const {
    if (storage_.get() == nullptr) return {};
    auto copy = std::make_shared<Storage>(storage());
    copy->info = std::make_shared<detail::FieldInfo>(*storage().info);
    copy->info->freshness = {storage().info->freshness.fresh()};
    copy->data = allocate(exec, label(), copy->plane_stride);
    copy_on_device_async(exec, copy->data.data(), storage().data.data(),
                         ((planes - 1) * copy->plane_stride + size()) * sizeof(Scalar));
    SiteField field;
    field.storage_ = detail::UntilFinalize(std::move(copy));
    return field;
  }

  /// The number of sites, with the halo.
  int size() const { return storage().size; }
  std::string label() const { return FieldRef(*this).label(); }

  /// For kernels. With a mode that writes, `parity` says which own sites they will write.
  template <Access How>
  SiteView<detail::ConstIfReadOnly<How, T>, Scalar> view(AccessMode<How> /*mode*/,
                                                         Parity parity = Parity::all) const {
    if (How != Access::read_only) mark_changed(parity);
    return {storage().data.data(), storage().plane_stride};
  }

  /// Makes stale the halo sites of that parity, as after a write through an earlier view.
  void mark_changed(Parity parity = Parity::all) const {
    if (storage().info) storage().info->freshness.make_stale(detail::parts_of(parity));
  }

  // One element of any size, from the host and in order on `exec`. Both wait for `exec`.

  template <detail::ExecutionSpace Exec>
  T get(Exec const& exec, int site) const {
    T value;
    gather(exec, Range{site, site + std::int64_t{1}}, std::span(&value, 1));
    return value;
  }

  template <detail::ExecutionSpace Exec>
  void set(Exec const& exec, int site, T const& value) const {
    std::span const buffer(&value, 1);
    move<detail::Move::scatter>(exec, Range{site, site + std::int64_t{1}}, buffer);
    Range const odd = storage().odd;
    Parity const parity = site < odd.begin ? Parity::even : Parity::odd;
    mark_changed(site < odd.end ? parity : Parity::all);
  }

  // `sites` is a SiteList or a Range. The buffer has as many: a View<T*>, a View<scalar_type**> by
  // site and plane, or a contiguous host range of T. If that is in memory that `exec` cannot reach,
  // the call waits until it is finished with it.

  template <detail::ExecutionSpace Exec, class Buffer>
  void gather(Exec const& exec, SiteList<MemorySpace> const& sites, Buffer&& buffer) const {
    move<detail::Move::gather>(exec, sites, buffer);
  }

  template <detail::ExecutionSpace Exec, class Buffer>
  void gather_negated(Exec const& exec, SiteList<MemorySpace> const& sites, Buffer&& buffer) const {
    static_assert(!std::is_unsigned_v<Scalar>, "to negate this type, state its Scalar");
    move<detail::Move::gather_negated>(exec, sites, buffer);
  }

  /// No site may be listed twice. It makes all halos stale.
  template <detail::ExecutionSpace Exec, class Buffer>
  void scatter(Exec const& exec, SiteList<MemorySpace> const& sites, Buffer const& buffer) const {
    move<detail::Move::scatter>(exec, sites, buffer);
    mark_changed();
  }

  operator FieldRef() const {
    return detail::FieldAccess::make(storage().data.data(), storage().info);
  }

 private:
  struct Storage {
    Kokkos::View<Scalar**, Kokkos::LayoutStride, MemorySpace> data{};
    std::int64_t plane_stride = 0;
    int size = 0;
    Range odd{};
    std::shared_ptr<detail::FieldInfo const> info{};
  };

  template <class Exec>
  static auto allocate(Exec const& exec, std::string const& label, std::int64_t stride) {
    return Kokkos::View<Scalar**, Kokkos::LayoutLeft, Kokkos::Device<Exec, MemorySpace>>(
        Kokkos::view_alloc(exec, label), stride, planes);
  }

  template <int Dim, class View>
  void adopt(Lattice<Dim> const& lattice, View const& view, SiteFieldOptions const& options) {
    auto shape = detail::shape_of_sites("selvage::SiteField \"" + view.label() + '"', lattice,
                                        detail::describe(view), planes, options.factors);
    storage_ = detail::UntilFinalize(std::make_shared<Storage>(Storage{
        view, static_cast<std::int64_t>(planes == 1 ? view.extent(0) : view.stride(1)),
        lattice.size(), lattice.sites(Parity::odd),
        std::make_shared<detail::FieldInfo>(view.label(), detail::space_info<MemorySpace>(),
                                            std::move(shape), view.span() * sizeof(Scalar))}));
  }

  template <detail::Move How, class Exec, class Buffer>
  void move(Exec const& exec, SiteList<MemorySpace> const& list, Buffer& values) const {
    static_assert(detail::can_reach<Exec, MemorySpace>,
                  "this execution space cannot reach the SiteField");
    detail::Sites const sites = list.summary();
    detail::SiteBuffer const buffer = detail::describe_buffer<T, Scalar, Exec, How>(values);
    auto const refuse = [&](auto const&... parts) {
      detail::fail("selvage::SiteField \"", label(), "\": ", parts...);
    };
    if (sites.count > 0 && (sites.span.begin < 0 || sites.span.end > size()))
      refuse("no site ", sites.span.begin < 0 ? sites.span.begin : sites.span.end - 1, " among ",
             size());
    if (How == detail::Move::scatter && sites.repeated >= 0)
      refuse("a scatter lists site ", sites.repeated, " twice");
    if (buffer.sites != sites.count)
      refuse(sites.count, " sites, but the buffer has ", buffer.sites);
    if (sites.count == 0) return;
    if (buffer.planes != planes) refuse(planes, " planes, but the buffer has ", buffer.planes);
    if (buffer.on_host && !buffer.contiguous)
      refuse("a host buffer for a device must be contiguous");
    detail::SiteMover<T, Scalar, How>{
        {storage().data.data(), storage().plane_stride}, sites, buffer}
        .run(exec);
  }

  Storage const& storage() const { return storage_.get_or_empty(); }

  detail::UntilFinalize<Storage> storage_;
};

}  // namespace selvage
