// SPDX-License-Identifier: MIT
#include <kfdprof/error.h>

#include <errno.h>

const char *kfdprof_reason(int code)
{
	switch (-code) {
	case ENODEV:
		return "no_driver";
	case ENOTTY:
		return "not_in_driver";
	case EOPNOTSUPP:
		return "not_on_gpu";
	case EPERM:
	case EACCES:
		return "permission";
	case EDEADLK:
		return "unsafe_driver";
	case ENOPKG:
		return "firmware";
	case EBUSY:
	case EEXIST:
		return "busy";
	case EINVAL:
	case E2BIG:
	case ENOENT:
		return "invalid";
	case ETIMEDOUT:
		return "timeout";
	case ECHILD:
		return "forked";
	default:
		return "system";
	}
}
