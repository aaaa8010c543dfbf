#pragma once

#include <selvage/core/box.hpp>
#include <selvage/core/box_view.hpp>
#include <selvage/core/error.hpp>
#include <selvage/core/for_each_cell.hpp>
#include <selvage/core/for_each_chunk.hpp>
#include <selvage/core/parallel_for.hpp>
#include <selvage/core/parallel_reduce.hpp>
#include <selvage/core/point.hpp>
#include <selvage/core/tag_list.hpp>
#include <selvage/core/tags.hpp>
