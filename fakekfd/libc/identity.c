// SPDX-License-Identifier: MIT
/* What a process sees of its own privileges agrees with how the driver will treat it. */
#include <inttypes.h>
#include <linux/capability.h>

#include "fakekfd/libc/libc.h"

static uint64_t adjust(uint64_t capabilities)
{
	if (fk_run->machine.host.privileged)
		return capabilities | BIT(CAP_PERFMON);
	return capabilities & ~(BIT(CAP_PERFMON) | BIT(CAP_SYS_ADMIN));
}

/* Returns whether the line has changed. */
static bool adjust_line(char *status, const char *label)
{
	char *digits = strstr(status, label), text[17];

	if (!digits || strspn(digits += strlen(label), "0123456789abcdef") != 16)
		return false;
	snprintf(text, sizeof(text), "%016" PRIx64, adjust(strtoull(digits, NULL, 16)));
	return memcmp(digits, text, 16) != 0 && memcpy(digits, text, 16);
}

static int open_status(const char *path, int flags)
{
	auto_fclose FILE *real = REAL(fopen)(path, "re");
	auto_free char *status = NULL;
	size_t room = 0;
	ssize_t size = real ? getdelim(&status, &room, '\0', real) : -1;

	/* The real file, where it will do, has the merit of staying up to date. */
	if (size < 0 || !(adjust_line(status, "\nCapPrm:\t") + adjust_line(status, "\nCapEff:\t")))
		return FK_NOT_SPECIAL;
	return fk_snapshot(status, size, flags);
}

static int open_uid_map(int flags)
{
	const char *map = fk_run->machine.host.user_namespace
				  ? "         0       1000          1\n"
				  : "         0          0 4294967295\n";

	return fk_snapshot(map, strlen(map), flags);
}

/* The name of a file in this process's own folder of /proc, or NULL. */
static const char *own_file(const char *path)
{
	char *end;

	if (strncmp(path, "/proc/", 6) != 0)
		return NULL;
	path += 6;
	if (!strncmp(path, "self/", 5) || !strncmp(path, "thread-self/", 12))
		return strchr(path, '/') + 1;
	return strtol(path, &end, 10) == fk_self.pid && *end == '/' ? end + 1 : NULL;
}

int fk_open_identity(const char *path, int flags)
{
	const char *name = own_file(path);

	if (!name || (flags & O_ACCMODE) != O_RDONLY)
		return FK_NOT_SPECIAL;
	if (!strcmp(name, "status") && fk_find_run())
		return open_status(path, flags);
	if (!strcmp(name, "uid_map") && fk_find_run())
		return open_uid_map(flags);
	return FK_NOT_SPECIAL;
}

static void adjust_words(uint32_t *low, uint32_t *high)
{
	uint64_t capabilities = adjust((uint64_t)*high << 32 | *low);

	*low = capabilities;
	*high = capabilities >> 32;
}

int capget(cap_user_header_t header, cap_user_data_t data);
fk_export int capget(cap_user_header_t header, cap_user_data_t data)
{
	if (REAL(capget)(header, data))
		return -1;
	if (data && header->version != _LINUX_CAPABILITY_VERSION_1 &&
	    (!header->pid || header->pid == getpid()) && fk_find_run()) {
		adjust_words(&data[0].effective, &data[1].effective);
		adjust_words(&data[0].permitted, &data[1].permitted);
	}
	return 0;
}
