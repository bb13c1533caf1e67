// Fills in StackTable::owners.
#pragma once

#include <set>
#include <span>
#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "cli/profile/profile.h"

namespace spanprof {

// Adds to the table's origins what any writer's files show: main classes and Java agents.
void InferOrigins(std::span<const JvmDescription> jvms, StackTable& table);

// Goes by the table's origins.
void DecideOwners(StackTable& table);

// Makes these classes the application's, and no others.
void OverrideOwners(StackTable& table, absl::FunctionRef<bool(std::string_view class_name)> is_own);

// For each project with frames of the application, the innermost package that holds them all.
std::set<std::string> ApplicationPackages(const StackTable& table);

}  // namespace spanprof
