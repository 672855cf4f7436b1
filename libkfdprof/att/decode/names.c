// SPDX-License-Identifier: MIT
#include <kfdprof/decoder.h>

const char *kfdprof_att_category_name(enum kfdprof_att_category category)
{
	static const char *const names[KFDPROF_ATT_CATEGORIES] = {
		[KFDPROF_ATT_NONE] = "none",	   [KFDPROF_ATT_SMEM] = "smem",
		[KFDPROF_ATT_SALU] = "salu",	   [KFDPROF_ATT_VMEM] = "vmem",
		[KFDPROF_ATT_FLAT] = "flat",	   [KFDPROF_ATT_LDS] = "lds",
		[KFDPROF_ATT_VALU] = "valu",	   [KFDPROF_ATT_JUMP] = "jump",
		[KFDPROF_ATT_NEXT] = "next",	   [KFDPROF_ATT_IMMEDIATE] = "immediate",
		[KFDPROF_ATT_CONTEXT] = "context", [KFDPROF_ATT_MESSAGE] = "message",
		[KFDPROF_ATT_BVH] = "bvh",	   [KFDPROF_ATT_UNFINISHED] = "unfinished",
	};

	return category < KFDPROF_ATT_CATEGORIES && names[category] ? names[category] : "unknown";
}

const char *kfdprof_att_problem_text(enum kfdprof_att_problem problem)
{
	static const char *const texts[KFDPROF_ATT_PROBLEMS] = {
		[KFDPROF_ATT_TRUNCATED] = "the trace is truncated inside a token",
		[KFDPROF_ATT_GARBLED] = "the trace is garbled",
		[KFDPROF_ATT_LOST] = "the GPU lost tokens",
		[KFDPROF_ATT_CUT_SHORT] = "a wave is incomplete",
		[KFDPROF_ATT_NO_CODE] = "a wave runs code that was not given",
		[KFDPROF_ATT_WRONG_CODE] = "a wave's tokens stop fitting the code",
	};

	return problem < KFDPROF_ATT_PROBLEMS ? texts[problem] : "unknown problem";
}
