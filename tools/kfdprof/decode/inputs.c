// SPDX-License-Identifier: MIT
#include "tools/kfdprof/decode/inputs.h"

#include <ctype.h>
#include <dirent.h>
#include <libgen.h>
#include <pthread.h>
#include <regex.h>
#include <sys/stat.h>

#define NUMBER "([0-9]{1,18})"
#define GROUPS 5

enum name_kind {
	ROCPROFV3_TRACE,
	ROCPROFV3_CODE,
	NUMBERED_TRACE,
	ANY_TRACE,
	ANY_CODE,
	NAME_KINDS,
};

static const char *const name_patterns[NAME_KINDS] = {
	[ROCPROFV3_TRACE] = "^(.*_)?" NUMBER "_shader_engine_" NUMBER "_" NUMBER "\\.att$",
	[ROCPROFV3_CODE] = "^(.*_)?[^_]+_code_object_id_" NUMBER "\\.out$",
	[NUMBERED_TRACE] = "^(.*[^a-z])?se" NUMBER "\\.att$",
	[ANY_TRACE] = "^(.*)\\.att$",
	[ANY_CODE] = "^(.*)\\.(hsaco|co)$",
};

struct name {
	const char *text;
	regmatch_t groups[GROUPS];
};

static bool name_is(struct name *name, enum name_kind kind)
{
	static regex_t patterns[NAME_KINDS];
	static bool compiled[NAME_KINDS];

	if (!compiled[kind] &&
	    regcomp(&patterns[kind], name_patterns[kind], REG_EXTENDED | REG_ICASE))
		or_exit(NULL);
	compiled[kind] = true;
	return !regexec(&patterns[kind], name->text, GROUPS, name->groups, 0);
}

static char *name_prefix(const struct name *name)
{
	return or_exit(strndup(name->text, MAX(name->groups[1].rm_eo, 0)));
}

static int64_t name_number(const struct name *name, int group)
{
	return strtoll(name->text + name->groups[group].rm_so, NULL, 10);
}

static const char *base_name(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}

static struct code_file *add_code_file(code_files *list, const char *path)
{
	struct name name = { .text = base_name(path) };
	bool has_id = name_is(&name, ROCPROFV3_CODE);
	struct code_file *file = list_add(list);

	*file = (struct code_file){
		.path = or_exit(strdup(path)),
		.process = has_id ? name_prefix(&name) : NULL,
		.id = has_id ? name_number(&name, 2) : 0,
	};
	return file;
}

/* A process can load hundreds of code objects, so each is read only when a wave runs it. */
static const struct kfdprof_code *open_code(struct code_file *file)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	struct kfdprof_error error;

	pthread_mutex_lock(&lock);
	if (!file->tried && kfdprof_code_open(file->path, &file->code, &error))
		warnx("%s", error.message);
	file->tried = true;
	pthread_mutex_unlock(&lock);
	return file->code;
}

bool inputs_add_code(struct inputs *inputs, const char *path, uint64_t load_address)
{
	struct code_file *file = add_code_file(&inputs->given, path);

	file->load_address = load_address;
	return open_code(file);
}

static void add_trace(struct inputs *inputs, struct folder *folder, const char *path)
{
	struct name name = { .text = base_name(path) };
	struct trace_file *trace = list_add(&inputs->traces);
	struct stat status;

	*trace = (struct trace_file){
		.path = or_exit(strdup(path)),
		.folder = folder,
		.agent = UNNUMBERED,
		.dispatch = UNNUMBERED,
		.se = UNNUMBERED,
		.size = stat(path, &status) ? 0 : status.st_size,
	};
	if (name_is(&name, ROCPROFV3_TRACE)) {
		trace->agent = name_number(&name, 2);
		trace->se = name_number(&name, 3);
		trace->dispatch = name_number(&name, 4);
	} else if (name_is(&name, NUMBERED_TRACE)) {
		trace->se = name_number(&name, 2);
	} else if (!name_is(&name, ANY_TRACE)) {
		name.groups[1].rm_eo = strlen(name.text);
	}
	trace->process = name_prefix(&name);
}

static struct folder *add_folder(struct inputs *inputs, const char *path, bool is_input)
{
	struct folder *folder = or_exit(calloc(1, sizeof(*folder)));

	folder->path = or_exit(strdup(path));
	folder->is_input = is_input;
	folder->next = inputs->folders;
	return inputs->folders = folder;
}

static bool is_folder(const struct dirent *entry, const char *path)
{
	struct stat status;

	if (entry->d_type != DT_UNKNOWN)
		return entry->d_type == DT_DIR;
	return !lstat(path, &status) && S_ISDIR(status.st_mode);
}

static bool scan(struct inputs *inputs, struct folder *folder)
{
	DIR *stream = opendir(folder->path);
	bool complete = true;

	if (!stream) {
		if (folder->is_input)
			warn("%s", folder->path);
		return false;
	}
	for (const struct dirent *entry; (entry = readdir(stream));) {
		const char *slash = *base_name(folder->path) ? "/" : "";
		auto_free char *path = format_or_exit("%s%s%s", folder->path, slash, entry->d_name);
		struct name name = { .text = entry->d_name };

		if (entry->d_name[0] == '.')
			continue;
		if (is_folder(entry, path)) {
			if (folder->is_input)
				complete &= scan(inputs, add_folder(inputs, path, true));
		} else if (folder->is_input && name_is(&name, ANY_TRACE)) {
			add_trace(inputs, folder, path);
		} else if (name_is(&name, ROCPROFV3_CODE) || name_is(&name, ANY_CODE)) {
			add_code_file(&folder->code, path);
		}
	}
	closedir(stream);
	return complete;
}

static struct folder *folder_of_file(struct inputs *inputs, const char *path)
{
	auto_free char *copy = or_exit(strdup(path));
	const char *above = dirname(copy);
	struct folder *folder;

	for (folder = inputs->folders; folder; folder = folder->next)
		if (!strcmp(folder->path, above))
			return folder;
	folder = add_folder(inputs, above, false);
	scan(inputs, folder);
	return folder;
}

bool inputs_add_traces(struct inputs *inputs, const char *path)
{
	struct stat status;

	if (stat(path, &status)) {
		warn("%s", path);
		return false;
	}
	if (S_ISDIR(status.st_mode))
		return scan(inputs, add_folder(inputs, path, true));
	add_trace(inputs, folder_of_file(inputs, path), path);
	return true;
}

static int compare_processes(const struct trace_file *a, const struct trace_file *b)
{
	return strverscmp(a->folder->path, b->folder->path) ?: strverscmp(a->process, b->process);
}

static int compare_captures(const struct trace_file *a, const struct trace_file *b)
{
	int order = compare_processes(a, b) ?: compare_values(a->dispatch, b->dispatch);

	return order ?: compare_values(a->agent, b->agent);
}

static int compare_traces(const void *left, const void *right)
{
	const struct trace_file *a = left, *b = right;

	return compare_captures(a, b) ?: compare_values(a->se, b->se);
}

/* Whether the first @length bytes of @path are whole names. */
static bool ends_name(const char *path, size_t length)
{
	return !length || path[length - 1] == '/' || path[length] == '/' || !path[length];
}

/* How much of the folders' paths all traces share. */
static size_t shared_length(const struct inputs *inputs)
{
	const char *first = inputs->traces.items[0].folder->path;
	size_t length = strlen(first);

	list_for_each(trace, &inputs->traces)
		while (strncmp(first, trace->folder->path, length) != 0 ||
		       !ends_name(first, length) || !ends_name(trace->folder->path, length))
			length--;
	return length;
}

static char *name_capture(const struct trace_file *trace, size_t shared, bool one_process)
{
	const char *folder = trace->folder->path + shared;
	auto_free char *dispatch = NULL;
	char *name;

	folder += strspn(folder, "/");
	if (trace->dispatch != UNNUMBERED)
		dispatch = format_or_exit("agent_%jd_dispatch_%jd", (intmax_t)trace->agent,
					  (intmax_t)trace->dispatch);
	name = format_or_exit("%s%s%s%s", folder,
			      *folder && (dispatch || *trace->process) ? "_" : "",
			      dispatch && one_process ? "" : trace->process, dispatch ?: "");
	for (char *at = name; *at; at++)
		if (*at == '/' || iscntrl((unsigned char)*at))
			*at = '_';
	if (*name)
		return name;
	free(name);
	return or_exit(strdup("trace"));
}

static void free_trace(struct trace_file *trace)
{
	free(trace->path);
	free(trace->process);
	free(trace->capture);
}

void inputs_arrange(struct inputs *inputs, int64_t se, int64_t dispatch)
{
	struct trace_file *traces = inputs->traces.items;
	size_t kept = 0, shared;
	bool one_process;

	list_sort(&inputs->traces, compare_traces);
	list_for_each(trace, &inputs->traces) {
		if ((se == UNNUMBERED || trace->se == se) &&
		    (dispatch == UNNUMBERED || trace->dispatch == dispatch) &&
		    (!kept || compare_traces(trace, &traces[kept - 1])))
			traces[kept++] = *trace;
		else
			free_trace(trace);
	}
	inputs->traces.count = kept;
	if (!kept)
		return;
	shared = shared_length(inputs);
	one_process = !compare_processes(&traces[0], &traces[kept - 1]);
	for (size_t i = 0; i < kept; i++) {
		traces[i].capture = name_capture(&traces[i], shared, one_process);
		traces[i].ends_capture =
			i + 1 == kept || compare_captures(&traces[i], &traces[i + 1]);
		inputs->capture_count += traces[i].ends_capture;
	}
}

static void free_code(code_files *list)
{
	list_for_each(file, list) {
		kfdprof_code_close(file->code);
		free(file->path);
		free(file->process);
	}
	free(list->items);
}

void inputs_free(struct inputs *inputs)
{
	list_for_each(trace, &inputs->traces)
		free_trace(trace);
	free(inputs->traces.items);
	free_code(&inputs->given);
	for (struct folder *folder = inputs->folders, *next; folder; folder = next) {
		next = folder->next;
		free_code(&folder->code);
		free(folder->path);
		free(folder);
	}
}

int inputs_give_code(const struct inputs *inputs, const struct trace_file *trace,
		     struct kfdprof_decoder *decoder, struct kfdprof_error *error)
{
	int err = 0;

	list_for_each(file, &inputs->given)
		err = err
			      ?: kfdprof_decoder_add_code(decoder, file->code, file->id,
							  file->load_address, error);
	if (inputs->given.count || !trace->folder->is_input)
		return err;
	list_for_each(file, &trace->folder->code)
		if (!err && !file->id && open_code(file))
			err = kfdprof_decoder_add_code(decoder, file->code, 0, 0, error);
	return err;
}

/* Ids count within a process. A trace that was renamed belongs to the only one in its folder. */
const struct kfdprof_code *inputs_find_code(const struct trace_file *trace, uint64_t id)
{
	struct code_file *found = NULL;
	const char *process = NULL;
	bool one_process = true;

	list_for_each(file, &trace->folder->code) {
		if (!file->id)
			continue;
		if (file->id == id && !strcmp(file->process, trace->process))
			return open_code(file);
		one_process &= !process || !strcmp(process, file->process);
		process = file->process;
		if (file->id == id)
			found = file;
	}
	return found && one_process && trace->dispatch == UNNUMBERED ? open_code(found) : NULL;
}
