// SPDX-License-Identifier: MIT
#include <kfdprof/claim.h>

#include "common/util.h"

static const struct caveat {
	enum kfdprof_caveat flag;
	const char *name;
	const char *text;
} caveats[] = {
	{ KFDPROF_CAVEAT_NO_DEVICE_LOCK, "no_device_lock",
	  "without the device lock, wave counters see only queues that switched counting on themselves" },
	{ KFDPROF_CAVEAT_CLOCK_GATED, "clock_gated",
	  "many counters read 0 and traces are empty at this performance level; use profile_standard" },
	{ KFDPROF_CAVEAT_PTL_ON, "ptl_on", "PTL is on and may lower the clocks during collection" },
	{ KFDPROF_CAVEAT_SELECTS_CHANGED, "selects_changed",
	  "another profiler reprogrammed the counters meanwhile; run one at a time" },
	{ KFDPROF_CAVEAT_SAMPLES_LOST, "samples_lost", "samples were lost; use a longer interval" },
	{ KFDPROF_CAVEAT_BUFFER_FULL, "buffer_full",
	  "the trace buffer filled and the rest is missing; use a larger one" },
	{ KFDPROF_CAVEAT_OLD_FIRMWARE, "old_firmware",
	  "the firmware is older than AMD's minimum for this" },
	{ KFDPROF_CAVEAT_EARLIER_QUEUES, "earlier_queues",
	  "wave counters miss queues created before the device lock was taken; start the job later" },
	{ KFDPROF_CAVEAT_HARVESTING_UNKNOWN, "harvesting_unknown",
	  "it is not known which units this board lacks, so they count as zeros: sums are right, but averages and minima may be low" },
	{ KFDPROF_CAVEAT_MAY_HAVE_WRAPPED, "may_have_wrapped",
	  "a 32-bit SQ counter ran long enough to wrap, so it may be low by a multiple of 2^32; count shorter stretches" },
};

static struct caveat find(enum kfdprof_caveat flag)
{
	for (size_t i = 0; i < ARRAY_SIZE(caveats); i++)
		if (caveats[i].flag == flag)
			return caveats[i];
	return (struct caveat){};
}

const char *kfdprof_caveat_name(enum kfdprof_caveat caveat)
{
	return find(caveat).name;
}

const char *kfdprof_caveat_text(enum kfdprof_caveat caveat)
{
	return find(caveat).text;
}
