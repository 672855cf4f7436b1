// SPDX-License-Identifier: MIT
/* --capture: the topology folder and the report, in an archive to attach to a bug report. */
#include <dirent.h>
#include <err.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "tools/probe/probe.h"

static bool run(char *const argv[])
{
	int status, err;
	pid_t child;

	err = posix_spawnp(&child, argv[0], NULL, NULL, argv, environ);
	if (err)
		warnx("cannot run %s: %s", argv[0], strerror(err));
	return !err && waitpid(child, &status, 0) == child && !status;
}

/* A file that cannot be read, as in a hidden node, is left out. */
static bool copy_file(const char *from, const char *to)
{
	auto_fclose FILE *in = fopen(from, "re");
	char block[BUFSIZ];
	size_t size = in ? fread(block, 1, sizeof(block), in) : 0;
	bool failed;
	FILE *out;

	if (!in || ferror(in))
		return true;
	out = fopen(to, "we");
	if (!out)
		return false;
	while (fwrite(block, 1, size, out) == sizeof(block) && !feof(in) && !ferror(in))
		size = fread(block, 1, sizeof(block), in);
	failed = ferror(out);
	return !fclose(out) && !failed;
}

/* sysfs gives every file the size of a page, which tar would pad it to. So copy the tree first. */
static bool copy_tree(const char *from, const char *to)
{
	DIR *dir = opendir(from);
	bool copied = dir && !mkdir(to, 0755);
	const struct dirent *entry;

	while (copied && (entry = readdir(dir))) {
		char source[PATH_MAX], target[PATH_MAX];
		struct stat status;

		snprintf(source, sizeof(source), "%s/%s", from, entry->d_name);
		snprintf(target, sizeof(target), "%s/%s", to, entry->d_name);
		if (entry->d_name[0] == '.' || lstat(source, &status))
			continue;
		if (S_ISDIR(status.st_mode))
			copied = copy_tree(source, target);
		else if (S_ISREG(status.st_mode))
			copied = copy_file(source, target);
	}
	if (dir)
		closedir(dir);
	return copied;
}

bool write_capture(const struct survey *survey, struct json_object *root, const char *path)
{
	char staging[PATH_MAX / 2], topology[PATH_MAX], report[PATH_MAX];
	bool written;

	if (!survey->handle) {
		warnx("nothing to capture: %s", survey->open_error.message);
		return false;
	}
	snprintf(staging, sizeof(staging), "%s/kfdprof-capture-XXXXXX", getenv("TMPDIR") ?: "/tmp");
	if (!mkdtemp(staging)) {
		warn("cannot create %s", staging);
		return false;
	}
	snprintf(report, sizeof(report), "%s/report.json", staging);
	snprintf(topology, sizeof(topology), "%s/topology", staging);
	written = copy_tree(kfdprof_topology_dir(survey->handle), topology) &&
		  !json_object_to_file_ext(report, root, JSON_C_TO_STRING_PRETTY);
	if (!written)
		warn("cannot copy the topology to %s", staging);
	written = written && run((char *[]){ "tar", "--force-local", "-czf", (char *)path, "-C",
					     staging, "topology", "report.json", NULL });
	run((char *[]){ "rm", "-rf", "--", staging, NULL });
	return written;
}
