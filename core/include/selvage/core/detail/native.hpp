#pragma once

// The one place that asks which backend Kokkos was built for.

#include <selvage/core/detail/backends/portable.hpp>

#if defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_HIP)
#include <selvage/core/detail/backends/gpu.hpp>
#elif defined(KOKKOS_ENABLE_SYCL)
#include <selvage/core/detail/backends/sycl.hpp>
#else
#define SELVAGE_DETAIL_GLOBAL(...) static std::type_identity_t<__VA_ARGS__>
#endif
