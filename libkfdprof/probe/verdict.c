// SPDX-License-Identifier: MIT
#include "libkfdprof/probe/verdict.h"

#include <grp.h>
#include <stdarg.h>
#include <sys/stat.h>

#include "libkfdprof/kfd/sysfs.h"

#define format_into(text, offset, format)                                           \
	do {                                                                        \
		size_t offset_ = (offset);                                          \
		va_list args_;                                                      \
		va_start(args_, format);                                            \
		vsnprintf((text) + offset_, sizeof(text) - offset_, format, args_); \
		va_end(args_);                                                      \
	} while (0)

void kp_verdict(struct kfdprof_verdict *verdict, enum kfdprof_status status, const char *reason,
		const char *format, ...)
{
	*verdict = (struct kfdprof_verdict){ .status = status, .reason = reason };
	format_into(verdict->detail, 0, format);
}

void kp_add_detail(struct kfdprof_verdict *verdict, const char *format, ...)
{
	format_into(verdict->detail, strlen(verdict->detail), format);
}

void kp_set_fix(struct kfdprof_verdict *verdict, const char *format, ...)
{
	format_into(verdict->fix, 0, format);
}

void kp_verdict_of(struct kfdprof_verdict *verdict, const struct kfdprof_error *error)
{
	const char *reason = kfdprof_reason(error->code);
	bool unclear = error->code == -ETIMEDOUT || !strcmp(reason, "system");

	kp_verdict(verdict, unclear ? KFDPROF_STATUS_UNKNOWN : KFDPROF_STATUS_NO, reason, "%s",
		   error->message);
}

static void advise_group(struct kfdprof_verdict *verdict, const char *path)
{
	struct group entry, *found = NULL;
	const char *name = "render";
	char strings[4096];
	struct stat node;

	/* Group root would be no advice; udev's rules normally give these nodes to render. */
	if (!stat(path, &node) && node.st_gid &&
	    !getgrgid_r(node.st_gid, &entry, strings, sizeof(strings), &found) && found)
		name = found->gr_name;
	kp_set_fix(
		verdict,
		"join the device's group (sudo usermod -aG %s $USER) and log in again; in a container, use --group-add",
		name);
}

void kp_explain_device(struct kfdprof_verdict *verdict, const char *path,
		       const struct kfdprof_error *error)
{
	kp_verdict_of(verdict, error);
	if (error->code == -EACCES)
		advise_group(verdict, path);
	else if (error->code == -EPERM)
		kp_set_fix(
			verdict,
			"the device cgroup denies it: ask the scheduler for this GPU, or start the container with --device %s",
			path);
	else if (error->code == -ENODEV)
		kp_set_fix(verdict, "start the container with --device %s; on a host, check udev",
			   path);
	else if (error->code == -EAGAIN)
		kp_set_fix(verdict, "try again in a moment");
}

/* Only the initial user namespace maps all 2^32 - 1 ids to themselves. */
static bool in_user_namespace(void)
{
	char map[KP_SYSFS_SIZE];

	return kp_sysfs_read(map, sizeof(map), "/proc/self/uid_map") >= 0 &&
	       !strstr(map, " 4294967295");
}

void kp_explain_capability(struct kfdprof_verdict *verdict)
{
	kp_no(verdict, -EPERM, "the device lock needs CAP_PERFMON");
	if (in_user_namespace()) {
		kp_add_detail(verdict, ", which does not count inside this user namespace");
		kp_set_fix(
			verdict,
			"run whole-device counting on the host, or in a container that has no user namespace");
	} else {
		kp_set_fix(
			verdict,
			"grant CAP_PERFMON: sudo setcap cap_perfmon+ep PROGRAM, AmbientCapabilities=CAP_PERFMON in a service, or --cap-add PERFMON for a container");
	}
	kp_add_detail(verdict, "; only counting other processes' waves needs the lock");
}
