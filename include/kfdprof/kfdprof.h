/* SPDX-License-Identifier: MIT */
/* All of libkfdprof. The HSA layer (hsa*.h, kmt.h) and the fake (fakekfd*.h) are apart. */
#ifndef KFDPROF_KFDPROF_H
#define KFDPROF_KFDPROF_H

#include <kfdprof/claim.h>
#include <kfdprof/code.h>
#include <kfdprof/counter_defs.h>
#include <kfdprof/counter_id.h>
#include <kfdprof/counter_pass.h>
#include <kfdprof/counter_plan.h>
#include <kfdprof/counter_program.h>
#include <kfdprof/cu_mask.h>
#include <kfdprof/decoder.h>
#include <kfdprof/disasm.h>
#include <kfdprof/error.h>
#include <kfdprof/gpu.h>
#include <kfdprof/hold.h>
#include <kfdprof/insn.h>
#include <kfdprof/meter.h>
#include <kfdprof/probe.h>
#include <kfdprof/queue.h>
#include <kfdprof/sample.h>
#include <kfdprof/sampler.h>
#include <kfdprof/stream.h>
#include <kfdprof/target.h>
#include <kfdprof/trace_params.h>
#include <kfdprof/tracer.h>

#endif
