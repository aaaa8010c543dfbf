#pragma once

#include <selvage/containers/access.hpp>
#include <selvage/containers/centring.hpp>
#include <selvage/containers/copy_async.hpp>
#include <selvage/containers/decompose.hpp>
#include <selvage/containers/dual_array.hpp>
#include <selvage/containers/field.hpp>
#include <selvage/containers/field_ref.hpp>
#include <selvage/containers/layout.hpp>
#include <selvage/containers/vector.hpp>
#include <selvage/containers/wrap.hpp>
#include <selvage/containers/wrap_factor.hpp>
#include <selvage/containers/wrap_options.hpp>
#include <selvage/core.hpp>
