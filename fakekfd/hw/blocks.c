// SPDX-License-Identifier: MIT
/* Counter registers, as absolute dword addresses, from aqlprofile and the kernel's headers. */
#include <strings.h>

#include "fakekfd/hw/blocks.h"

#define BLOCK(name, ...) static const struct fk_block name = { __VA_ARGS__ }

BLOCK(gfx9_grbm, FK_PER_XCC, 1, 0x3f, FK_HIGH_AFTER, { 0xd840, 0xd841 }, { 0xd040, 0xd043 });
BLOCK(gfx9_cpc, FK_PER_XCC, 1, 0x3ff, FK_HIGH_AFTER, { 0xd809, 0xd803 }, { 0xd006, 0xd004 });
BLOCK(gfx9_cpf, FK_PER_XCC, 1, 0x3ff, FK_HIGH_AFTER, { 0xd807, 0xd805 }, { 0xd00a, 0xd008 });
BLOCK(gfx9_spi, FK_PER_SE, 1, 0x3ff, FK_HIGH_BEFORE,
      { 0xd980, 0xd981, 0xd982, 0xd983, 0xd988, 0xd989 },
      { 0xd181, 0xd183, 0xd185, 0xd187, 0xd189, 0xd18b });
BLOCK(gfx9_sq, FK_PER_SE, 1, 0x1ff, FK_HIGH_AFTER,
      { 0xd9c0, 0xd9c1, 0xd9c2, 0xd9c3, 0xd9c4, 0xd9c5, 0xd9c6, 0xd9c7 },
      { 0xd1c0, 0xd1c2, 0xd1c4, 0xd1c6, 0xd1c8, 0xd1ca, 0xd1cc, 0xd1ce });
BLOCK(gfx9_ta, FK_PER_SE, FK_EACH_CU, 0xff, FK_HIGH_AFTER, { 0xdac0, 0xdac2 }, { 0xd2c0, 0xd2c2 });
BLOCK(gfx9_td, FK_PER_SE, FK_EACH_CU, 0xff, FK_HIGH_AFTER, { 0xdb00, 0xdb02 }, { 0xd300, 0xd302 });
BLOCK(gfx9_tcp, FK_PER_SE, FK_EACH_CU, 0x3ff, FK_HIGH_AFTER, { 0xdb40, 0xdb42, 0xdb44, 0xdb45 },
      { 0xd340, 0xd342, 0xd344, 0xd346 });
BLOCK(gfx9_tca, FK_PER_XCC, 32, 0x3ff, FK_HIGH_AFTER, { 0xdb90, 0xdb92, 0xdb94, 0xdb95 },
      { 0xd390, 0xd392, 0xd394, 0xd396 });
BLOCK(gfx90a_tcc, FK_PER_XCC, 32, 0x3ff, FK_HIGH_AFTER, { 0xdb80, 0xdb82, 0xdb84, 0xdb85 },
      { 0xd380, 0xd382, 0xd384, 0xd386 });
BLOCK(gfx942_tcc, FK_PER_XCC, 16, 0x3ff, FK_HIGH_AFTER, { 0xdb80, 0xdb82, 0xdb84, 0xdb85 },
      { 0xd380, 0xd382, 0xd384, 0xd386 });

BLOCK(gfx11_sq, FK_PER_WGP, 1, 0x1ff, FK_HIGH_NONE,
      { 0xd9c0, 0xd9c2, 0xd9c4, 0xd9c6, 0xd9c8, 0xd9ca, 0xd9cc, 0xd9ce },
      { 0xd1c0, 0xd1c2, 0xd1c4, 0xd1c6, 0xd1c8, 0xd1ca, 0xd1cc, 0xd1ce });
BLOCK(gfx11_ta, FK_PER_SE, FK_EACH_CU, 0x3ff, FK_HIGH_AFTER, { 0xdac0, 0xdac2 },
      { 0xd2c0, 0xd2c2 });
BLOCK(gfx11_tcp, FK_PER_SA, FK_EACH_CU, 0x3ff, FK_HIGH_AFTER, { 0xdb40, 0xdb42, 0xdb44, 0xdb45 },
      { 0xd340, 0xd342, 0xd344, 0xd346 });
BLOCK(gfx11_sqg, FK_PER_SE, 1, 0x1ff, FK_HIGH_AFTER,
      { 0xd9d0, 0xd9d1, 0xd9d2, 0xd9d3, 0xd9d4, 0xd9d5, 0xd9d6, 0xd9d7 },
      { 0xd1e4, 0xd1e6, 0xd1e8, 0xd1ea, 0xd1ec, 0xd1ee, 0xd1f0, 0xd1f2 });
BLOCK(gfx11_gds, FK_PER_XCC, 1, 0x3ff, FK_HIGH_AFTER, { 0xda80, 0xda81, 0xda82, 0xda83 },
      { 0xd280, 0xd282, 0xd284, 0xd286 });
BLOCK(gfx11_gcr, FK_PER_XCC, 1, 0x3ff, FK_HIGH_AFTER, { 0xdd60, 0xdd62 }, { 0xd520, 0xd522 });
BLOCK(gfx11_gl1a, FK_PER_SA, 4, 0x3ff, FK_HIGH_AFTER, { 0xddc0, 0xddc2, 0xddc3, 0xddc4 },
      { 0xd5c0, 0xd5c2, 0xd5c4, 0xd5c6 });
BLOCK(gfx11_gl1c, FK_PER_SA, 4, 0x3ff, FK_HIGH_AFTER, { 0xdba0, 0xdba2, 0xdba3, 0xdba4 },
      { 0xd3a0, 0xd3a2, 0xd3a4, 0xd3a6 });
BLOCK(gfx11_gl2a, FK_PER_XCC, 32, 0x3ff, FK_HIGH_AFTER, { 0xdb90, 0xdb92, 0xdb94, 0xdb95 },
      { 0xd390, 0xd392, 0xd394, 0xd396 });
BLOCK(gfx11_gl2c, FK_PER_XCC, 32, 0x3ff, FK_HIGH_AFTER, { 0xdb80, 0xdb82, 0xdb84, 0xdb85 },
      { 0xd380, 0xd382, 0xd384, 0xd386 });

BLOCK(gfx12_grbm, FK_PER_XCC, 1, 0x3ff, FK_HIGH_AFTER, { 0xd840, 0xd841 }, { 0xd040, 0xd043 });
BLOCK(gfx12_spi, FK_PER_SE, 1, 0x3ff, FK_HIGH_BEFORE,
      { 0xd980, 0xd981, 0xd982, 0xd983, 0xd984, 0xd985 },
      { 0xd181, 0xd183, 0xd185, 0xd187, 0xd189, 0xd18b });
BLOCK(gfx12_ta, FK_PER_WGP, 2, 0x3ff, FK_HIGH_AFTER, { 0xdac0, 0xdac2 }, { 0xd2c0, 0xd2c2 });
BLOCK(gfx12_td, FK_PER_WGP, 2, 0x3ff, FK_HIGH_AFTER, { 0xdb00, 0xdb02 }, { 0xd300, 0xd302 });
BLOCK(gfx12_tcp, FK_PER_WGP, 2, 0x3ff, FK_HIGH_AFTER, { 0xdb40, 0xdb42, 0xdb44, 0xdb45 },
      { 0xd340, 0xd342, 0xd344, 0xd346 });
BLOCK(gfx12_gl1a, FK_PER_SA, 1, 0x3ff, FK_HIGH_AFTER, { 0xddc0, 0xddc2, 0xddc4, 0xddc6 },
      { 0xd5c0, 0xd5c2, 0xd5c4, 0xd5c6 });
BLOCK(gfx12_gl1c, FK_PER_SA, 4, 0x3ff, FK_HIGH_AFTER, { 0xdba0, 0xdba2, 0xdba4, 0xdba6 },
      { 0xd3a0, 0xd3a2, 0xd3a4, 0xd3a6 });
BLOCK(gfx12_gl2a, FK_PER_XCC, 4, 0x3ff, FK_HIGH_AFTER, { 0xdb90, 0xdb92, 0xdb94, 0xdb96 },
      { 0xd390, 0xd392, 0xd394, 0xd396 });
BLOCK(gfx12_gl2c, FK_PER_XCC, 32, 0x3ff, FK_HIGH_AFTER, { 0xdb80, 0xdb82, 0xdb84, 0xdb86 },
      { 0xd380, 0xd382, 0xd384, 0xd386 });
BLOCK(gfx12_cpg, FK_PER_XCC, 1, 0x3ff, FK_HIGH_AFTER, { 0xd802, 0xd800 }, { 0xd002, 0xd000 });
BLOCK(gfx12_rlc, FK_PER_XCC, 1, 0x3ff, FK_HIGH_AFTER, { 0xdcc1, 0xdcc2 }, { 0xd480, 0xd482 });
BLOCK(gfx12_gcea, FK_PER_XCC, 36, 0x3ff, FK_HIGH_AFTER, { 0xda00, 0xda02 }, { 0xd260, 0xd262 });
BLOCK(gfx12_gc_utcl1, FK_PER_SE, 2, 0x3ff, FK_HIGH_AFTER, { 0xdda0, 0xdda1, 0xdda2, 0xdda3 },
      { 0xd5a0, 0xd5a2, 0xd5a4, 0xd5a6 });
BLOCK(gfx12_grbmh, FK_PER_SE, 1, 0x3ff, FK_HIGH_AFTER, { 0xd8f8, 0xd8f9 }, { 0xd0fa, 0xd0fc });
BLOCK(gfx12_cha, FK_PER_XCC, 1, 0x3ff, FK_HIGH_AFTER, { 0xdde0, 0xdde2, 0xdde4, 0xdde6 },
      { 0xd600, 0xd602, 0xd604, 0xd606 });
BLOCK(gfx12_gcea_se, FK_PER_SE, 4, 0x3ff, FK_HIGH_AFTER, { 0xda20, 0xda22 }, { 0xd270, 0xd272 });
BLOCK(gfx12_chc, FK_PER_XCC, 4, 0x3ff, FK_HIGH_AFTER, { 0xdbc0, 0xdbc2, 0xdbc4, 0xdbc6 },
      { 0xd3c0, 0xd3c2, 0xd3c4, 0xd3c6 });

BLOCK(gfx1250_sq, FK_PER_WGP, 1, 0x3ff, FK_HIGH_NONE,
      { 0xd9c0, 0xd9c2, 0xd9c4, 0xd9c6, 0xd9c8, 0xd9ca, 0xd9cc, 0xd9ce },
      { 0xd1c0, 0xd1c2, 0xd1c4, 0xd1c6, 0xd1c8, 0xd1ca, 0xd1cc, 0xd1ce });
BLOCK(gfx1250_tcp, FK_PER_WGP, 2, 0x3ff, FK_HIGH_AFTER,
      { 0xdb40, 0xdb42, 0xdb44, 0xdb46, 0xdb4a, 0xdb4b, 0xdb4c, 0xdb4d },
      { 0xd340, 0xd342, 0xd344, 0xd346, 0xd348, 0xd34a, 0xd34c, 0xd34e });
BLOCK(gfx1250_gl1a, FK_PER_SE, 1, 0x3ff, FK_HIGH_AFTER, { 0xddc0, 0xddc2, 0xddc4, 0xddc6 },
      { 0xd5c0, 0xd5c2, 0xd5c4, 0xd5c6 });
BLOCK(gfx1250_gl1c, FK_PER_SE, 12, 0x3ff, FK_HIGH_AFTER, { 0xdba0, 0xdba2, 0xdba4, 0xdba6 },
      { 0xd3a0, 0xd3a2, 0xd3a4, 0xd3a6 });
BLOCK(gfx1250_gcea, FK_PER_XCC, 4, 0x3ff, FK_HIGH_AFTER, { 0xda20, 0xda22 }, { 0xd270, 0xd272 });
BLOCK(gfx1250_gc_utcl1, FK_PER_SE, 6, 0x3ff, FK_HIGH_AFTER, { 0xdda0, 0xdda2, 0xdda4, 0xdda5 },
      { 0xd5a0, 0xd5a2, 0xd5a4, 0xd5a6 });
BLOCK(gfx1250_grbmh, FK_PER_SE, 1, 0x3ff, FK_HIGH_AFTER, { 0xd8f8, 0xd8f9 }, { 0xd0f8, 0xd0fa });
BLOCK(gfx1250_gc_cane, FK_PER_XCC, 1, 0x3ff, FK_HIGH_AFTER, { 0xde80 }, { 0xd6c0 });
BLOCK(gfx1250_glarba, FK_PER_ARBITER, 1, 0x3ff, FK_HIGH_AFTER, { 0xdbe0, 0xdbe2, 0xdbe4, 0xdbe6 },
      { 0xd3e0, 0xd3e2, 0xd3e4, 0xd3e6 });
BLOCK(gfx1250_glarbc, FK_PER_ARBITER, 12, 0x3ff, FK_HIGH_AFTER, { 0xdbf0, 0xdbf2, 0xdbf4, 0xdbf6 },
      { 0xd3f0, 0xd3f2, 0xd3f4, 0xd3f6 });
BLOCK(gfx1250_chc, FK_PER_XCC, 2, 0x3ff, FK_HIGH_AFTER, { 0xdbc0, 0xdbc2, 0xdbc4, 0xdbc6 },
      { 0xd3c0, 0xd3c2, 0xd3c4, 0xd3c6 });
BLOCK(gfx1250_gl2a, FK_PER_AID, 24, 0x3ff, FK_HIGH_AFTER, { 0x64f0, 0x64f2, 0x64f4, 0x64f6 },
      { 0x64a8, 0x64aa, 0x64ac, 0x64ae });
BLOCK(gfx1250_gl2c, FK_PER_AID, 96, 0x3ff, FK_HIGH_AFTER, { 0x64e8, 0x64ea, 0x64ec, 0x64ee },
      { 0x64a0, 0x64a2, 0x64a4, 0x64a6 });
BLOCK(gfx1250_gcea_se, FK_PER_AID, 96, 0x3ff, FK_HIGH_AFTER, { 0x64c8, 0x64ca },
      { 0x6490, 0x6492 });
BLOCK(gfx1250_grbma, FK_PER_AID, 1, 0x3f, FK_HIGH_AFTER, { 0x64c0, 0x64c1 }, { 0x6480, 0x6482 });

static const struct {
	const char *name;
	const struct fk_block *in[FK_GENERATIONS];
} blocks[FK_BLOCK_IDS] = {
	[FK_GRBM] = { "GRBM",
		      { &gfx9_grbm, &gfx9_grbm, &gfx9_grbm, &gfx9_grbm, &gfx12_grbm,
			&gfx12_grbm } },
	[FK_CPC] = { "CPC", { &gfx9_cpc, &gfx9_cpc, &gfx9_cpc, &gfx9_cpc, &gfx9_cpc, &gfx9_cpc } },
	[FK_CPF] = { "CPF", { &gfx9_cpf, &gfx9_cpf, &gfx9_cpf, &gfx9_cpf, &gfx9_cpf, &gfx9_cpf } },
	[FK_SPI] = { "SPI",
		     { &gfx9_spi, &gfx9_spi, &gfx9_spi, &gfx9_spi, &gfx12_spi, &gfx12_spi } },
	[FK_SQ] = { "SQ", { &gfx9_sq, &gfx9_sq, &gfx9_sq, &gfx11_sq, &gfx11_sq, &gfx1250_sq } },
	[FK_TA] = { "TA", { &gfx9_ta, &gfx9_ta, &gfx9_ta, &gfx11_ta, &gfx12_ta, &gfx12_ta } },
	[FK_TD] = { "TD", { &gfx9_td, &gfx9_td, &gfx9_td, NULL, &gfx12_td, &gfx12_td } },
	[FK_TCP] = { "TCP",
		     { &gfx9_tcp, &gfx9_tcp, &gfx9_tcp, &gfx11_tcp, &gfx12_tcp, &gfx1250_tcp } },
	[FK_TCC] = { "TCC", { &gfx90a_tcc, &gfx942_tcc, &gfx942_tcc } },
	[FK_TCA] = { "TCA", { &gfx9_tca, &gfx9_tca, &gfx9_tca } },
	[FK_GL1A] = { "GL1A", { NULL, NULL, NULL, &gfx11_gl1a, &gfx12_gl1a, &gfx1250_gl1a } },
	[FK_GL1C] = { "GL1C", { NULL, NULL, NULL, &gfx11_gl1c, &gfx12_gl1c, &gfx1250_gl1c } },
	[FK_GL2A] = { "GL2A", { NULL, NULL, NULL, &gfx11_gl2a, &gfx12_gl2a, &gfx1250_gl2a } },
	[FK_GL2C] = { "GL2C", { NULL, NULL, NULL, &gfx11_gl2c, &gfx12_gl2c, &gfx1250_gl2c } },
	[FK_CHA] = { "CHA", { NULL, NULL, NULL, NULL, &gfx12_cha, &gfx12_cha } },
	[FK_CHC] = { "CHC", { NULL, NULL, NULL, NULL, &gfx12_chc, &gfx1250_chc } },
	[FK_SQG] = { "SQG", { NULL, NULL, NULL, &gfx11_sqg, &gfx11_sqg, &gfx11_sqg } },
	[FK_GCEA_SE] = { "GCEA_SE", { NULL, NULL, NULL, NULL, &gfx12_gcea_se, &gfx1250_gcea_se } },
	[FK_GDS] = { "GDS", { NULL, NULL, NULL, &gfx11_gds } },
	[FK_GCR] = { "GCR", { NULL, NULL, NULL, &gfx11_gcr, &gfx11_gcr, &gfx11_gcr } },
	[FK_CPG] = { "CPG", { NULL, NULL, NULL, NULL, &gfx12_cpg, &gfx12_cpg } },
	[FK_RLC] = { "RLC", { NULL, NULL, NULL, NULL, &gfx12_rlc, &gfx12_rlc } },
	[FK_GCEA] = { "GCEA", { NULL, NULL, NULL, NULL, &gfx12_gcea, &gfx1250_gcea } },
	[FK_GC_UTCL1] = { "GC_UTCL1",
			  { NULL, NULL, NULL, NULL, &gfx12_gc_utcl1, &gfx1250_gc_utcl1 } },
	[FK_GRBMH] = { "GRBMH", { NULL, NULL, NULL, NULL, &gfx12_grbmh, &gfx1250_grbmh } },
	[FK_GC_CANE] = { "GC_CANE", { [FK_GFX1250] = &gfx1250_gc_cane } },
	[FK_GLARBA] = { "GLARBA", { [FK_GFX1250] = &gfx1250_glarba } },
	[FK_GLARBC] = { "GLARBC", { [FK_GFX1250] = &gfx1250_glarbc } },
	[FK_GRBMA] = { "GRBMA", { [FK_GFX1250] = &gfx1250_grbma } },
};

const struct fk_block *fk_block(enum fk_generation generation, enum fk_block_id id)
{
	return blocks[id].in[generation];
}

int fk_block_by_name(const char *name)
{
	for (int id = 0; id < FK_BLOCK_IDS; id++)
		if (!strcasecmp(name, blocks[id].name))
			return id;
	return -1;
}
