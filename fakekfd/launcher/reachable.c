// SPDX-License-Identifier: MIT
/* A program that ignores LD_PRELOAD would meet the real driver, so it is never started. */
#include <fcntl.h>
#include <gelf.h>
#include <sys/statvfs.h>
#include <sys/xattr.h>

#include "fakekfd/launcher/launcher.h"

#define MAX_INTERPRETERS 4 /* the kernel's own limit */

/* As execvp() searches. */
static bool find_program(const char *command, char path[PATH_MAX])
{
	const char *folder = getenv("PATH") ?: "/bin:/usr/bin", *end;
	struct stat status;

	if (strchr(command, '/'))
		return snprintf(path, PATH_MAX, "%s", command) < PATH_MAX;
	do {
		end = strchrnul(folder, ':');
		snprintf(path, PATH_MAX, "%.*s%s%s", (int)(end - folder), folder,
			 end == folder ? "" : "/", command);
		if (!stat(path, &status) && S_ISREG(status.st_mode) && !access(path, X_OK))
			return true;
		folder = end + 1;
	} while (*end);
	return false;
}

/* The dynamic loader has no interpreter, but unlike a static program it has a name. */
static bool has_soname(Elf *elf, const GElf_Phdr *segment)
{
	Elf_Data *data = elf_getdata_rawchunk(elf, segment->p_offset, segment->p_filesz, ELF_T_DYN);
	GElf_Dyn entry;

	for (int i = 0; data && gelf_getdyn(data, i, &entry); i++)
		if (entry.d_tag == DT_SONAME)
			return true;
	return false;
}

static const char *elf_obstacle(Elf *elf)
{
	GElf_Phdr segment;

	if (elf_kind(elf) != ELF_K_ELF)
		return NULL;
	if (gelf_getclass(elf) != ELFCLASS64)
		return "is not a 64-bit program";
	for (int i = 0; gelf_getphdr(elf, i, &segment); i++)
		if (segment.p_type == PT_INTERP ||
		    (segment.p_type == PT_DYNAMIC && has_soname(elf, &segment)))
			return NULL;
	return "is statically linked";
}

static const char *privilege_obstacle(const char *path)
{
	struct statvfs mount;
	struct stat status;

	if (stat(path, &status) || (!statvfs(path, &mount) && mount.f_flag & ST_NOSUID))
		return NULL;
	if ((status.st_mode & S_ISUID && status.st_uid != getuid()) ||
	    (status.st_mode & S_ISGID && status.st_gid != getgid()))
		return "runs as another user or group";
	if (getuid() && getxattr(path, "security.capability", NULL, 0) > 0)
		return "has file capabilities";
	return NULL;
}

/* Replaces @path by a script's interpreter. Returns whether it was a script. */
static bool follow_script(char path[PATH_MAX])
{
	auto_close int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	char line[256] = "";

	return fd >= 0 && read(fd, line, sizeof(line) - 1) > 0 &&
	       sscanf(line, "#! %255s", path) == 1;
}

static const char *obstacle(const char *path)
{
	auto_close int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	const char *found;
	Elf *elf;

	elf_version(EV_CURRENT);
	elf = elf_begin(fd, ELF_C_READ, NULL);
	found = elf_obstacle(elf) ?: privilege_obstacle(path);
	elf_end(elf);
	return found;
}

int check_reachable(const char *command, struct kfdprof_error *error)
{
	char path[PATH_MAX];
	const char *why;

	/* If there is no such program, exec will say so. */
	if (!find_program(command, path))
		return 0;
	for (int depth = 0; depth < MAX_INTERPRETERS && follow_script(path); depth++)
		continue;
	why = obstacle(path);
	if (!why)
		return 0;
	return failure(
		error, -ENOEXEC,
		"%.300s %s, so a preloaded library cannot reach it and it would use the real driver",
		path, why);
}
