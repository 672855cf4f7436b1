// SPDX-License-Identifier: MIT
/* A loader for the raw queue. It trusts its files, and leaves relocations alone. */
#include <elf.h>

#include "tests/support/raw_queue.h"
#include "tests/support/rocm.h"

#define ENTRY_OFFSET 256

static const char *name_of_target(uint32_t target)
{
	return text_of("gfx%u%x%x", target / 10000, target / 100 % 100, target % 100);
}

void raw_load_kernels(struct raw_queue *queue, const char *path)
{
	const char *file =
		read_whole_file(path ?: kernels_path(name_of_target(queue->target)), NULL);
	const Elf64_Ehdr *header = (const void *)file;
	const Elf64_Phdr *segments = (const void *)(file + header->e_phoff);
	size_t size = 0;
	char *image;

	for (unsigned int i = 0; i < header->e_phnum; i++)
		size = MAX(size, segments[i].p_vaddr + segments[i].p_memsz);
	image = raw_alloc(queue, size);
	for (unsigned int i = 0; i < header->e_phnum; i++)
		if (segments[i].p_type == PT_LOAD)
			memcpy(image + segments[i].p_vaddr, file + segments[i].p_offset,
			       segments[i].p_filesz);
	queue->code_file = file;
	queue->code_address = (uintptr_t)image;
}

static uint64_t symbol_value(const char *file, const char *name)
{
	const Elf64_Ehdr *header = (const void *)file;
	const Elf64_Shdr *sections = (const void *)(file + header->e_shoff);

	for (const Elf64_Shdr *table = sections; table < sections + header->e_shnum; table++) {
		const Elf64_Sym *symbols = (const void *)(file + table->sh_offset);
		size_t count = table->sh_type == SHT_DYNSYM ? table->sh_size / sizeof(*symbols) : 0;

		for (size_t i = 0; i < count; i++)
			if (!strcmp(file + sections[table->sh_link].sh_offset + symbols[i].st_name,
				    name))
				return symbols[i].st_value;
	}
	fail_msg("there is no symbol %s", name);
	return 0;
}

uint64_t raw_kernel(struct raw_queue *queue, const char *name)
{
	if (!queue->code_file)
		raw_load_kernels(queue, NULL);
	return queue->code_address + symbol_value(queue->code_file, text_of("%s.kd", name));
}

uint64_t raw_kernel_from_code(struct raw_queue *queue, const void *code, size_t size,
			      unsigned int wave_size)
{
	uint32_t *descriptor = raw_alloc(queue, ENTRY_OFFSET + size);

	descriptor[4] = ENTRY_OFFSET;
	descriptor[14] = wave_size == 32 ? BIT(10) : 0;
	memcpy((char *)descriptor + ENTRY_OFFSET, code, size);
	return (uintptr_t)descriptor;
}
