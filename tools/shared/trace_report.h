/* SPDX-License-Identifier: MIT */
/* What APP's processes tell `kfdprof trace` about each file that they write. */
#pragma once

#define TRACE_REPORT "trace"

enum trace_report_field {
	TRACE_PID = 1,
	TRACE_DISPATCH,
	TRACE_GPU_ID,
	TRACE_ROCR_INDEX,
	TRACE_SE,
	TRACE_TARGET,
	TRACE_KERNEL,
	TRACE_PATH,
	TRACE_FIELDS,
};
