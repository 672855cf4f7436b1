// SPDX-License-Identifier: MIT
#include "common/util.h"
#include "libkfdprof/code/code.h"

#define DESCRIPTOR_SUFFIX ".kd"
#define DESCRIPTOR_ENTRY 16 /* where a kernel descriptor has the distance to its code */

/* The entry point of the descriptor @symbol, or false if it cannot be read. */
static bool entry_of(const struct kfdprof_code *code, const GElf_Sym *symbol, uint64_t *entry)
{
	Elf_Scn *section = elf_getscn(code->elf, symbol->st_shndx);
	Elf_Data *data = elf_rawdata(section, NULL);
	GElf_Shdr header;
	uint64_t offset;

	if (!data || !data->d_buf || !gelf_getshdr(section, &header))
		return false;
	offset = symbol->st_value - header.sh_addr;
	if (offset > data->d_size || data->d_size - offset < DESCRIPTOR_ENTRY + sizeof(*entry))
		return false;
	memcpy(entry, (const char *)data->d_buf + offset + DESCRIPTOR_ENTRY, sizeof(*entry));
	*entry += symbol->st_value;
	return true;
}

static bool is_descriptor(const char *name)
{
	const char *dot = strrchr(name, '.');

	return dot && strcmp(dot, DESCRIPTOR_SUFFIX) == 0;
}

/* A descriptor is entered at its kernel's address, and merged with the function there later. */
static int add_symbol(struct kfdprof_code *code, const GElf_Sym *symbol, const char *name)
{
	struct kfdprof_symbol found = { name, symbol->st_value, symbol->st_size, 0 };
	int type = GELF_ST_TYPE(symbol->st_info);
	size_t left;

	if (!name || !*name || symbol->st_shndx == SHN_UNDEF || symbol->st_shndx == SHN_ABS)
		return 0;
	if (type == STT_OBJECT && is_descriptor(name) && entry_of(code, symbol, &found.address)) {
		found.descriptor = symbol->st_value;
		found.size = 0;
	} else if (type != STT_FUNC &&
		   (type != STT_NOTYPE || GELF_ST_BIND(symbol->st_info) == STB_LOCAL)) {
		return 0;
	}
	if (!kfdprof_code_bytes(code, found.address, &left))
		return 0;
	found.size = MIN(found.size, left);
	if (array_reserve(code->symbols, code->symbol_capacity, code->info.symbol_count + 1))
		return -ENOMEM;
	code->symbols[code->info.symbol_count++] = found;
	return 0;
}

static int read_table(struct kfdprof_code *code, Elf_Scn *section, size_t strings)
{
	Elf_Data *data = elf_getdata(section, NULL);
	GElf_Sym symbol;
	int err = 0;

	for (int i = 0; !err && gelf_getsym(data, i, &symbol); i++)
		err = add_symbol(code, &symbol, elf_strptr(code->elf, strings, symbol.st_name));
	return err;
}

/* Of the names for one address the best comes first: a function's, and one that has a size. */
static int by_address_then_merit(const void *a, const void *b)
{
	const struct kfdprof_symbol *left = a, *right = b;

	return compare_u64(left->address, right->address)	?:
	       compare_u64(left->descriptor, right->descriptor) ?:
	       compare_u64(right->size, left->size)		?:
								  strcmp(left->name, right->name);
}

static size_t merge_aliases(struct kfdprof_symbol *symbols, size_t count)
{
	size_t kept = 0;

	for (size_t i = 0; i < count; i++) {
		if (kept && symbols[kept - 1].address == symbols[i].address)
			symbols[kept - 1].descriptor = symbols[i].descriptor;
		else
			symbols[kept++] = symbols[i];
	}
	return kept;
}

static void infer_sizes(const struct kfdprof_code *code, struct kfdprof_symbol *symbols,
			size_t count)
{
	for (size_t i = 0; i < count; i++) {
		size_t size = 0;

		if (symbols[i].size)
			continue;
		kfdprof_code_bytes(code, symbols[i].address, &size);
		symbols[i].size = i + 1 < count
					  ? MIN(size, symbols[i + 1].address - symbols[i].address)
					  : size;
	}
}

int kp_read_symbols(struct kfdprof_code *code)
{
	struct kfdprof_code_info *info = &code->info;
	Elf_Scn *section = NULL;
	GElf_Shdr header;
	int err = 0;

	while (!err && (section = elf_nextscn(code->elf, section)))
		if (gelf_getshdr(section, &header) &&
		    (header.sh_type == SHT_SYMTAB || header.sh_type == SHT_DYNSYM))
			err = read_table(code, section, header.sh_link);
	if (err || !code->symbols)
		return err;
	qsort(code->symbols, info->symbol_count, sizeof(*code->symbols), by_address_then_merit);
	info->symbol_count = merge_aliases(code->symbols, info->symbol_count);
	infer_sizes(code, code->symbols, info->symbol_count);
	info->symbols = code->symbols;
	return 0;
}

const struct kfdprof_symbol *kfdprof_code_symbol(const struct kfdprof_code *code, uint64_t address)
{
	const struct kfdprof_symbol *symbol =
		last_at_or_before(code->info.symbols, code->info.symbol_count, address);

	return symbol && address - symbol->address < symbol->size ? symbol : NULL;
}
