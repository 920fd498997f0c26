//! An ISO 9660 image of a few files in one directory, with Joliet for their real names. Sections are ECMA-119's.

const SECTOR: usize = 2048;
const FIRST_DESCRIPTOR: usize = 16;
/// After two volume descriptors and their terminator, each tree has two path tables and its directory.
const FIRST_TREE: usize = FIRST_DESCRIPTOR + 3;
const TREE_SECTORS: usize = 3;
const FIRST_FILE: usize = FIRST_TREE + 2 * TREE_SECTORS;
/// 1 January 2000, the same in every image.
const RECORDED: [u8; 7] = [100, 1, 1, 0, 0, 0, 0];

/// The two directory trees that name the same files.
#[derive(Clone, Copy, PartialEq)]
enum Tree {
    Primary,
    Joliet,
}

impl Tree {
    fn first_sector(self) -> usize {
        FIRST_TREE + self as usize * TREE_SECTORS
    }

    fn directory_sector(self) -> usize {
        self.first_sector() + 2
    }

    fn text(self, text: &str) -> Vec<u8> {
        match self {
            Self::Primary => text.into(),
            Self::Joliet => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        }
    }

    fn file_name(self, name: &str) -> Vec<u8> {
        match self {
            Self::Primary => self.text(&format!("{}.;1", name.to_uppercase().replace('-', "_"))),
            Self::Joliet => self.text(name),
        }
    }
}

/// `files` are a handful, sorted by name, and named with lower-case letters and hyphens.
pub fn build(label: &str, files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut image = vec![0; FIRST_FILE * SECTOR];
    let mut extents = Vec::new();
    for (name, content) in files {
        extents.push((*name, image.len() / SECTOR, content.len()));
        image.extend_from_slice(content);
        image.resize(image.len().next_multiple_of(SECTOR), 0);
    }
    let sectors = image.len() / SECTOR;
    let mut put = |sector: usize, bytes: &[u8]| image[sector * SECTOR..][..bytes.len()].copy_from_slice(bytes);
    for tree in [Tree::Primary, Tree::Joliet] {
        let root = tree.directory_sector() as u32;
        put(FIRST_DESCRIPTOR + tree as usize, &volume_descriptor(tree, label, sectors));
        // 9.4: the root alone, in either byte order.
        put(tree.first_sector(), &[&[1, 0][..], &root.to_le_bytes(), &1u16.to_le_bytes()].concat());
        put(tree.first_sector() + 1, &[&[1, 0][..], &root.to_be_bytes(), &1u16.to_be_bytes()].concat());
        let mut directory = [directory_record(tree, 0), directory_record(tree, 1)].concat();
        directory
            .extend(extents.iter().flat_map(|&(name, sector, size)| record(&tree.file_name(name), sector, size, 0)));
        put(tree.directory_sector(), &directory);
    }
    put(FIRST_DESCRIPTOR + 2, b"\xffCD001\x01");
    image
}

/// A primary or supplementary volume descriptor (sections 8.4 and 8.5).
fn volume_descriptor(tree: Tree, label: &str, sectors: usize) -> Vec<u8> {
    const PATH_TABLE_BYTES: usize = 10;
    let mut descriptor = vec![0; SECTOR];
    let mut put = |offset: usize, bytes: &[u8]| descriptor[offset..][..bytes.len()].copy_from_slice(bytes);
    let padded = |text: &str, width: usize| tree.text(&format!("{text:width$}"))[..width].to_vec();
    put(0, &[tree as u8 + 1]);
    put(1, b"CD001\x01");
    put(8, &padded("", 32));
    put(40, &padded(label, 32));
    put(80, &both_orders(sectors));
    if tree == Tree::Joliet {
        put(88, b"%/E");
    }
    put(120, &[both_orders_short(1), both_orders_short(1), both_orders_short(SECTOR as u16)].concat());
    put(132, &both_orders(PATH_TABLE_BYTES));
    put(140, &(tree.first_sector() as u32).to_le_bytes());
    put(148, &(tree.first_sector() as u32 + 1).to_be_bytes());
    put(156, &directory_record(tree, 0));
    // Four identifiers and three file names, all blank; then four dates, all unset.
    put(190, &[padded("", 128).repeat(4), padded("", 37).repeat(3), b"0000000000000000\0".repeat(4)].concat());
    put(881, &[1]);
    descriptor
}

/// The root as `.` (0) or as `..` (1).
fn directory_record(tree: Tree, name: u8) -> Vec<u8> {
    const IS_DIRECTORY: u8 = 2;
    record(&[name], tree.directory_sector(), SECTOR, IS_DIRECTORY)
}

/// A directory record (section 9.1).
fn record(name: &[u8], sector: usize, size: usize, flags: u8) -> Vec<u8> {
    let place = [both_orders(sector), both_orders(size)].concat();
    let mut record =
        [&[0, 0][..], &place, &RECORDED, &[flags, 0, 0], &both_orders_short(1), &[name.len() as u8], name].concat();
    record.resize(record.len().next_multiple_of(2), 0);
    record[0] = record.len() as u8;
    record
}

fn both_orders(number: usize) -> Vec<u8> {
    [(number as u32).to_le_bytes(), (number as u32).to_be_bytes()].concat()
}

fn both_orders_short(number: u16) -> Vec<u8> {
    [number.to_le_bytes(), number.to_be_bytes()].concat()
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    fn extent<'a>(image: &'a [u8], record: &[u8]) -> &'a [u8] {
        let number = |at: usize| u32::from_le_bytes(record[at..at + 4].try_into().unwrap()) as usize;
        &image[number(2) * SECTOR..][..number(10)]
    }

    fn files_under(image: &[u8], descriptor: usize) -> Vec<&[u8]> {
        let (mut records, mut contents) = (extent(image, &image[descriptor * SECTOR + 156..]), Vec::new());
        while records[0] != 0 {
            contents.push(extent(image, records));
            records = &records[records[0].into()..];
        }
        contents.split_off(2)
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn both_trees_lead_to_every_files_content(
            sizes in prop::array::uniform3(prop_oneof![0..5000usize, 2047..2050usize]),
        ) {
            let contents = [vec![1; sizes[0]], vec![2; sizes[1]], vec![3; sizes[2]]];
            let image = build("cidata", &[("a", &contents[0]), ("b-c", &contents[1]), ("d", &contents[2])]);
            prop_assert_eq!(image.len() % SECTOR, 0);
            prop_assert_eq!(files_under(&image, 16), &contents[..]);
            prop_assert_eq!(files_under(&image, 17), &contents[..]);
        }
    }
}
