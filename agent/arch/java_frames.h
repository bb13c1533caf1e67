// How HotSpot uses the CPU's registers and stack.
#pragma once

#include "agent/arch/walked_cpu.h"

#if SPANPROF_WALKS_AARCH64
#include "agent/arch/aarch64/java_frames.h"
#else
#include "agent/arch/x86_64/java_frames.h"
#endif
