// SPDX-License-Identifier: MIT
/* Which paths lead into the machine's trees, and the way back. */
#include "fakekfd/libc/libc.h"

#define NUMA_NODE "/sys/devices/system/node/node"

static const struct prefix {
	const char *path;
	bool partial; /* of its last name */
	bool topology;
} prefixes[] = {
	{ "/sys/devices/virtual/kfd", .topology = true },
	{ "/sys/class/kfd", .topology = true },
	{ .path = "/dev/kfd" },
	{ .path = "/dev/dri" },
	{ .path = "/dev/dxg" },
	{ .path = "/dev/accel" },
	{ .path = "/proc/modules" },
	{ .path = "/sys/class/drm" },
	{ .path = "/sys/module/amdgpu" },
	{ .path = "/sys/bus/pci/devices" },
	{ .path = "/sys/bus/pci/drivers/amdgpu" },
	{ "/sys/dev/char/226:", .partial = true },
	{ "/sys/devices/platform/amdgpu_xcp_", .partial = true },
};

static bool starts_with(const char *text, const char *start)
{
	return !strncmp(text, start, strlen(start));
}

static bool is_our_pci_root(const char *path)
{
	uint64_t domain, bus;

	if (!fk_scan(&path, "/sys/devices/pci", 16, &domain) || !fk_scan(&path, ":", 16, &bus) ||
	    *path || !fk_find_run() || !fk_has_kfd(&fk_run->machine))
		return false;
	for (uint32_t i = 0; i < fk_run->machine.card_count; i++)
		if (fk_run->machine.cards[i].pci_domain == domain &&
		    fk_run->machine.cards[i].pci_location >> 8 == bus)
			return true;
	return false;
}

/* libhsakmt gives up on a CPU node that the host has no NUMA node for, so the first stands in. */
static const char *numa_stand_in(const char *path)
{
	struct stat status;
	uint64_t node;

	if (!starts_with(path, NUMA_NODE) || !fk_parse_number(path + strlen(NUMA_NODE), &node) ||
	    !node || !fk_find_run() || node >= fk_run->machine.cpu_count ||
	    !fk_real_stat(AT_FDCWD, path, &status, 0))
		return NULL;
	return fk_real_stat(AT_FDCWD, NUMA_NODE "0", &status, 0) ? "/sys/devices/system/cpu"
								 : NUMA_NODE "0";
}

/* The tree that has taken over the clean, absolute @path, or NULL. */
static const char *root_for(const char *path)
{
	for (const struct prefix *prefix = prefixes; prefix < prefixes + ARRAY_SIZE(prefixes);
	     prefix++) {
		if (!(prefix->partial ? starts_with(path, prefix->path)
				      : !strcmp(path, prefix->path)))
			continue;
		if (!fk_require_run())
			return NULL;
		return prefix->topology ? fk_trees()->topology : fk_trees()->devices;
	}
	return is_our_pci_root(path) ? fk_trees()->devices : NULL;
}

/*
 * Follows @path name by name from the folder in @walked, until it meets a prefix. The rest is left
 * to the kernel, since ".." after a symbolic link cannot be worked out from names.
 */
static const char *walk(char walked[PATH_MAX], const char *path)
{
	size_t length = strcmp(walked, "/") ? strlen(walked) : 0;

	for (const char *name = path, *end; *(name += strspn(name, "/")); name = end) {
		size_t size = (end = strchrnul(name, '/')) - name;
		const char *root;

		if (size == 2 && name[0] == '.' && name[1] == '.') {
			length = length ? (char *)memrchr(walked, '/', length) - walked : 0;
			continue;
		}
		if (size == 1 && name[0] == '.')
			continue;
		if (length + strlen(name) + FK_ROOT_SIZE + 2 > PATH_MAX)
			break;
		walked[length++] = '/';
		*(char *)mempcpy(walked + length, name, size) = '\0';
		length += size;
		if (!starts_with(walked, "/sys/") && !starts_with(walked, "/dev/") &&
		    !starts_with(walked, "/proc/"))
			continue;
		root = numa_stand_in(walked);
		if (root) {
			strcpy(stpcpy(walked, root), end);
			return walked;
		}
		root = root_for(walked);
		if (root) {
			memmove(walked + strlen(root), walked, length);
			strcpy(walked + strlen(root) + length, end);
			return memcpy(walked, root, strlen(root));
		}
	}
	return path;
}

bool fk_folder_of(int dirfd, char folder[PATH_MAX])
{
	int saved = errno;
	char link[32];
	ssize_t length;

	if (dirfd == AT_FDCWD) {
		length = REAL(getcwd)(folder, PATH_MAX) ? (ssize_t)strlen(folder) : -1;
	} else {
		snprintf(link, sizeof(link), "/proc/self/fd/%d", dirfd);
		length = REAL(readlink)(link, folder, PATH_MAX - 1);
	}
	errno = saved;
	folder[MAX(length, 0)] = '\0';
	return *folder == '/';
}

/* Spares most relative paths the system call that finds their folder. */
static bool may_meet_prefix(const char *path)
{
	static const char *const words[] = { "kfd", "dri", "drm", "dxg", "amdgpu", "pci", "226:" };

	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		if (strstr(path, words[i]))
			return true;
	return false;
}

const char *fk_redirect(int dirfd, const char *path, char buffer[PATH_MAX])
{
	if (!path)
		return NULL;
	if (*path == '/')
		buffer[0] = '\0';
	else if (!may_meet_prefix(path) || !fk_folder_of(dirfd, buffer))
		return path;
	return walk(buffer, path);
}

/* What follows the tree's own name in @path, or NULL. */
static const char *within_tree(const char *path)
{
	const struct fk_run *run = fk_find_run();

	if (!run || !starts_with(path, run->cache) ||
	    !starts_with(path += strlen(run->cache), "/tree-"))
		return NULL;
	return strchrnul(path + 1, '/');
}

char *fk_unredirect(char *path)
{
	const char *rest = path ? within_tree(path) : NULL;

	if (path && !rest && fk_find_run() && starts_with(path, fk_run_folder) &&
	    starts_with(path + strlen(fk_run_folder), "/dev/"))
		rest = path + strlen(fk_run_folder);
	if (rest && !*rest)
		rest = "/";
	return rest ? memmove(path, rest, strlen(rest) + 1) : path;
}

bool fk_in_tree(int dirfd, const char *path)
{
	char buffer[PATH_MAX];

	if (fk_redirect(dirfd, path, buffer) != path)
		return true;
	return path && *path != '/' && fk_folder_of(dirfd, buffer) && within_tree(buffer);
}
