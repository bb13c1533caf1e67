// Finds the caller of code whose frame is half built, half removed or of unknown size.
#pragma once

#include "agent/arch/walked_cpu.h"

#if SPANPROF_WALKS_AARCH64
#include "agent/arch/aarch64/caller_finder.h"
#else
#include "agent/arch/x86_64/caller_finder.h"
#endif
