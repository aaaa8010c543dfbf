#pragma once

#include <selvage/comm.hpp>
#include <selvage/io/attribute.hpp>
#include <selvage/io/checkpoint.hpp>
#include <selvage/io/named_field.hpp>
#include <selvage/io/save.hpp>
#include <selvage/io/saved_field.hpp>
