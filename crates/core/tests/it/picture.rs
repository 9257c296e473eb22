//! Pictures of fragment shaders.

use regscope_explain::picture::Picture;
use regscope_ir::Result;
use regscope_ir::settings::Settings;
use regscope_view::picture::{Pixel, Setup};

use crate::common::compilation_of;

const GRADIENT: &str = "FRAG\nDCL IN[0], GENERIC[0]\nDCL OUT[0], COLOR\nMOV OUT[0], IN[0]\nEND";
const PHONG: &str = include_str!("../../../../examples/mesa/phong.tgsi");
const SIZE: usize = 48;

fn setup(values: &[(&str, &str)]) -> Setup {
    let values = values.iter().map(|&(name, value)| (name.to_owned(), value.to_owned())).collect();
    Setup { size: SIZE as u32, values }
}

fn draw(source: &str, settings: &str, values: &[(&str, &str)]) -> Result<Vec<Pixel>> {
    let compilation = compilation_of(source, &Settings::parse(settings)?)?;
    let mut picture = Picture::new(&compilation, &setup(values))?;
    Ok((0..SIZE as u32 / 2).flat_map(|band| picture.band(band)).collect())
}

#[test]
fn an_input_runs_rightward_and_upward() {
    for (index, pixel) in draw(GRADIENT, "", &[]).unwrap().into_iter().enumerate() {
        let level = |at: usize| ((at as f32 + 0.5) / SIZE as f32 * 255.0).round() as u8;
        assert_eq!(pixel.colours, [[level(index % SIZE), level(SIZE - 1 - index / SIZE), 128, 255]; 2]);
    }
}

#[test]
fn the_position_counts_pixels_as_the_properties_say() {
    for (properties, expected) in [
        ("", ["5.5", "2.5"]),
        ("PROPERTY FS_COORD_ORIGIN LOWER_LEFT\n", ["5.5", "45.5"]),
        ("PROPERTY FS_COORD_PIXEL_CENTER INTEGER\n", ["5.0", "2.0"]),
    ] {
        let source =
            GRADIENT.replace("GENERIC[0]", "POSITION").replace("FRAG\n", &format!("FRAG\n{properties}"));
        let compilation = compilation_of(&source, &Settings::default()).unwrap();
        let run = Picture::new(&compilation, &setup(&[])).unwrap().pixel([5, 2], &source);
        assert_eq!([&run.results[0].values[1], &run.results[1].values[1]], expected);
    }
}

#[test]
fn the_colour_is_drawn_and_not_the_depth() {
    let source = GRADIENT.replace("OUT[0]", "OUT[1]").replace("DCL OUT", "DCL OUT[0], POSITION\nDCL OUT");
    assert_eq!(draw(&source, "", &[]).unwrap(), draw(GRADIENT, "", &[]).unwrap());
}

#[test]
fn inputs_can_be_set_and_a_bad_one_is_named() {
    let pixels = draw(GRADIENT, "", &[("in0.x", "1"), ("in0.y", "1..-1 in x"), ("gone", "?")]).unwrap();
    assert_eq!(
        [pixels[0].colours[1], pixels[SIZE - 1].colours[1]],
        [[255, 250, 128, 255], [255, 0, 128, 255]]
    );
    for bad in ["0..1", "0..1 in z", "red"] {
        assert!(draw(GRADIENT, "", &[("in0.x", bad)]).unwrap_err().message.starts_with("`in0.x` takes"));
    }
}

#[test]
fn only_missing_waits_break_the_picture() {
    let [right, broken] = ["", "hazards=none"].map(|settings| draw(PHONG, settings, &[]).unwrap());
    assert!(right.iter().all(|pixel| !pixel.differs && pixel.colours[0] == pixel.colours[1]));
    assert!(broken.iter().any(|pixel| pixel.differs && pixel.colours[0] != pixel.colours[1]));
    assert!(right.iter().zip(&broken).all(|(right, broken)| right.colours[0] == broken.colours[0]));
}

#[test]
fn a_quad_does_not_depend_on_those_before_it() {
    let compilation = compilation_of(PHONG, &Settings::parse("hazards=none regs=8").unwrap()).unwrap();
    let fresh = || Picture::new(&compilation, &setup(&[])).unwrap();
    let mut used = fresh();
    used.band(3);
    assert_eq!(format!("{:?}", used.pixel([9, 9], PHONG)), format!("{:?}", fresh().pixel([9, 9], PHONG)));
}

#[test]
fn other_programs_have_no_picture() {
    assert!(draw("ret 1", "", &[]).is_err());
    assert!(draw(&GRADIENT.replace("FRAG", "VERT"), "", &[]).is_err());
}
