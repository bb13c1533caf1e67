// The instructions with which HotSpot builds and removes frames.
#pragma once

#include "agent/arch/walked_cpu.h"

#if SPANPROF_WALKS_AARCH64
#include "agent/arch/aarch64/instructions.h"
#else
#include "agent/arch/x86_64/instructions.h"
#endif
