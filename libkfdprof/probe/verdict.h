/* SPDX-License-Identifier: MIT */
/* Wording verdicts, and the advice that depends on how this process is run. */
#pragma once

#include <kfdprof/probe.h>

#include "common/util.h"

/* Each starts a verdict afresh, with the formatted detail and no fix. */
printf_like(4, 5) void kp_verdict(struct kfdprof_verdict *verdict, enum kfdprof_status status,
				  const char *reason, const char *format, ...);
#define kp_yes(verdict, ...) kp_verdict(verdict, KFDPROF_STATUS_YES, NULL, __VA_ARGS__)
#define kp_no(verdict, code, ...) \
	kp_verdict(verdict, KFDPROF_STATUS_NO, kfdprof_reason(code), __VA_ARGS__)
#define kp_unknown(verdict, reason, ...) \
	kp_verdict(verdict, KFDPROF_STATUS_UNKNOWN, reason, __VA_ARGS__)

/* No for a failure that has a meaning of its own; unknown for any other. */
void kp_verdict_of(struct kfdprof_verdict *verdict, const struct kfdprof_error *error);

printf_like(2, 3) void kp_add_detail(struct kfdprof_verdict *verdict, const char *format, ...);
printf_like(2, 3) void kp_set_fix(struct kfdprof_verdict *verdict, const char *format, ...);

/* The verdict on a device node that could not be opened. */
void kp_explain_device(struct kfdprof_verdict *verdict, const char *path,
		       const struct kfdprof_error *error);

/* The verdict on a lock that the kernel answered with EPERM. */
void kp_explain_capability(struct kfdprof_verdict *verdict);
