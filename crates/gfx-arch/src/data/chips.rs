//! Chips: a target, its code names, and PCI device ids that need not belong to a known product.

use crate::Processor;

pub(crate) struct Chip {
    pub(crate) processor: Processor,
    pub(crate) names: &'static [&'static str],
    pub(crate) pci: &'static [u16],
}

const fn chip(target: &'static str, names: &'static [&'static str], pci: &'static [u16]) -> Chip {
    Chip {
        processor: Processor::from_static(target),
        names,
        pci,
    }
}

/// A name in several rows, or one that a product has too, can mean each of their targets.
#[rustfmt::skip]
pub(crate) static CHIPS: &[Chip] = &[
    // ROCm/rocm-systems projects/rocr-runtime/libhsakmt/src/topology.c@1b1610fc2, with names from pci.ids 2026.10.24.
    chip("gfx700", &["Kaveri"], &[
        0x1304, 0x1305, 0x1306, 0x1307, 0x1309, 0x130a, 0x130b, 0x130c, 0x130d, 0x130e, 0x130f, 0x1310, 0x1311,
        0x1312, 0x1313, 0x1315, 0x1316, 0x1317, 0x1318, 0x131b, 0x131c, 0x131d,
    ]),
    chip("gfx701", &["Hawaii"], &[
        0x67a0, 0x67a1, 0x67a2, 0x67a8, 0x67a9, 0x67aa, 0x67b0, 0x67b1, 0x67b8, 0x67b9, 0x67ba, 0x67be,
    ]),
    chip("gfx801", &["Carrizo"], &[0x9870, 0x9874, 0x9875, 0x9876, 0x9877]),
    chip("gfx802", &["Tonga"], &[0x6920, 0x6921, 0x6928, 0x6929, 0x692b, 0x692f, 0x6930, 0x6938, 0x6939]),
    chip("gfx803", &["Fiji"], &[0x7300, 0x730f]),
    chip("gfx803", &["Polaris 10", "Polaris 20", "Ellesmere"], &[
        0x67c0, 0x67c1, 0x67c2, 0x67c4, 0x67c7, 0x67c8, 0x67c9, 0x67ca, 0x67cc, 0x67cf, 0x67d0, 0x67df, 0x6fdf,
    ]),
    chip("gfx803", &["Polaris 11", "Baffin"], &[
        0x67e0, 0x67e1, 0x67e3, 0x67e7, 0x67e8, 0x67e9, 0x67eb, 0x67ef, 0x67ff,
    ]),
    chip("gfx803", &["Polaris 12", "Lexa"], &[0x6980, 0x6981, 0x6985, 0x6986, 0x6987, 0x6995, 0x6997, 0x699f]),
    chip("gfx803", &["Vega M", "Polaris 22"], &[0x694c, 0x694e, 0x694f]),
    chip("gfx900", &["Vega 10"], &[
        0x6860, 0x6861, 0x6862, 0x6863, 0x6864, 0x6867, 0x6868, 0x6869, 0x686a, 0x686b, 0x686c, 0x686d, 0x686e,
        0x687f,
    ]),
    chip("gfx902", &["Raven", "Raven Ridge", "Raven 2", "Picasso", "Vega"], &[0x15d8, 0x15dd]),
    chip("gfx904", &["Vega 12"], &[0x69a0, 0x69a1, 0x69a2, 0x69a3, 0x69af]),
    chip("gfx906", &["Vega 20"], &[0x66a0, 0x66a1, 0x66a2, 0x66a3, 0x66a4, 0x66a7, 0x66af]),
    chip("gfx908", &["Arcturus"], &[0x7388, 0x738c, 0x738e, 0x7390]),
    chip("gfx90a", &["Aldebaran", "MI200"], &[0x7408, 0x740c, 0x740f, 0x7410]),
    chip("gfx90c", &["Renoir", "Lucienne", "Cezanne", "Barcelo", "Vega"], &[0x15e7, 0x1636, 0x1638, 0x164c]),
    chip("gfx1010", &["Navi 10", "TDC-150"], &[0x7310, 0x7312, 0x7318, 0x731a, 0x731e, 0x731f]),
    chip("gfx1011", &["Navi 12", "BC-160"], &[0x7360, 0x7362]),
    chip("gfx1012", &["Navi 14"], &[0x7340, 0x7341, 0x7347]),
    chip("gfx1013", &["Cyan Skillfish", "BC-250", "Oberon"], &[0x13f9, 0x13fa, 0x13fb, 0x13fc, 0x13fe, 0x143f]),
    chip("gfx1030", &["Navi 21", "Sienna Cichlid"], &[
        0x73a0, 0x73a1, 0x73a2, 0x73a3, 0x73a5, 0x73a8, 0x73a9, 0x73ab, 0x73ac, 0x73ad, 0x73ae, 0x73bf,
    ]),
    chip("gfx1031", &["Navi 22", "Navy Flounder", "TDC-235"], &[
        0x73c0, 0x73c1, 0x73c3, 0x73da, 0x73db, 0x73dc, 0x73dd, 0x73de, 0x73df,
    ]),
    chip("gfx1032", &["Navi 23", "Dimgrey Cavefish"], &[
        0x73e0, 0x73e1, 0x73e2, 0x73e8, 0x73e9, 0x73ea, 0x73eb, 0x73ec, 0x73ed, 0x73ef, 0x73ff,
    ]),
    chip("gfx1034", &["Navi 24", "Beige Goby"], &[0x7420, 0x7421, 0x7422, 0x7423, 0x743f]),
    chip("gfx1035", &["Rembrandt", "Yellow Carp"], &[0x164d, 0x1681]),
    // The code name that pci.ids gives the ids of a product.
    chip("gfx942", &["Aqua Vanjaram"], &[]),
    chip("gfx950", &["Aqua Vanjaram"], &[]),
    chip("gfx1033", &["Van Gogh", "Sephiroth", "Custom GPU 0405", "Custom GPU 0932", "Steam Deck"], &[]),
    chip("gfx1036", &["Granite Ridge", "Mendocino"], &[]),
    chip("gfx1100", &["Navi 31"], &[]),
    chip("gfx1101", &["Navi 32"], &[]),
    chip("gfx1102", &["Navi 33"], &[0x73f0, 0x7487, 0x748b, 0x749f]),
    chip("gfx1103", &["Phoenix", "Phoenix 1", "Phoenix 2", "Hawk Point", "Hawk Point 1", "Hawk Point 2"], &[0x164f]),
    chip("gfx1200", &["Navi 44"], &[]),
    chip("gfx1201", &["Navi 48"], &[]),
    // ROCm/TheRock cmake/therock_amdgpu_targets.cmake@89553ce37.
    chip("gfx1036", &["Raphael"], &[]),
    chip("gfx1150", &["Strix Point", "Strix"], &[]),
    chip("gfx1151", &["Strix Halo", "Strix"], &[]),
    chip("gfx1152", &["Krackan 1", "Krackan", "Krackan Point"], &[]),
    // Mesa src/amd/common/amd_family.c@bfb6c41b648.
    chip("gfx1150", &["Strix 1"], &[]),
    // GPUOpen-Tools/device_info DeviceInfo.cpp@a44c00c.
    chip("gfx810", &["Stoney"], &[0x98e4]),
    chip("gfx1010", &[], &[0x7319, 0x731b]),
    chip("gfx1012", &[], &[0x734f]),
    chip("gfx1031", &[], &[0x73ce]),
    chip("gfx1153", &["Krackan 2", "Krackan", "Krackan Point"], &[0x1902]),
    // What older copies of pci.ids call Hawk Point.
    chip("gfx1103", &["Phoenix 3", "Phoenix 4"], &[]),
    // Linux drivers/gpu/drm/amd/amdgpu/amdgpu_drv.c.
    chip("gfx1013", &[], &[0x13db]),
    // Derived: pci.ids 2026.08.22 names the chip of these boards of Barco's.
    chip("gfx803", &[], &[0x67d4, 0x67d7, 0x698f]),
    // Secondary: shops and reviews call Renoir's graphics so, after their compute units.
    chip("gfx90c", &["Vega 6", "Vega 7", "Vega 8"], &[]),
];
