#pragma once

#include <selvage/containers/decompose.hpp>
#include <selvage/containers/field.hpp>
#include <selvage/containers/field_ref.hpp>
#include <selvage/containers/layout.hpp>
#include <selvage/containers/wrap.hpp>
#include <selvage/core.hpp>
