/* SPDX-License-Identifier: MIT */
/*
 * Failure. A call that can fail returns 0 or a negative errno, and leaves its outputs alone when
 * it fails. Each cause that has its own remedy has its own errno:
 *
 *   -ENODEV      no_driver      there is no KFD driver or device node
 *   -ENOTTY      not_in_driver  this driver lacks the call
 *   -EOPNOTSUPP  not_on_gpu     this GPU lacks the feature, or kfdprof does not know how to use it
 *   -EPERM       permission     a capability is missing (-EACCES: a file may not be opened)
 *   -EDEADLK     unsafe_driver  the call could hang this kernel
 *   -ENOPKG      firmware       the firmware is too old
 *   -EBUSY       busy           someone else has it (-EEXIST: with other settings)
 *   -EINVAL      invalid        bad argument or input (-E2BIG: past a limit; -ENOENT: no such name)
 *   -ETIMEDOUT   timeout        the GPU did not answer
 *   -ECHILD      forked         the object belongs to the process that this one was forked from
 */
#ifndef KFDPROF_ERROR_H
#define KFDPROF_ERROR_H

#ifdef __cplusplus
extern "C" {
#endif

/** The last argument of a call that can explain itself. May be NULL; written only on failure. */
struct kfdprof_error {
	int code;	   /* what the call returned */
	char message[508]; /* the cause, for a person: one line, no full stop */
};

/** kfdprof_reason() - the name above for a return value, or "system" for any other errno */
const char *kfdprof_reason(int code);

#ifdef __cplusplus
}
#endif
#endif
