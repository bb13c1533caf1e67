// Which events are samples of which kind.
#pragma once

#include <memory>
#include <span>
#include <string_view>

#include "cli/profile/profile.h"

namespace spanprof {

class ContentReader;

// The kinds that `--event` takes, beside the names of JFR types.
std::span<const std::string_view> SampleKinds();

// Fills in the samples of a kind, or of the one type that `event` names, in any letter case and
// with or without its "jdk." prefix.
std::unique_ptr<ContentReader> NewSampleReader(std::string_view event, SampleProfile& profile);

}  // namespace spanprof
