//! One of the three images, on which a pixel can be picked.

use regscope_view::picture::Pixel;
use wasm_bindgen::Clamped;
use wasm_bindgen::prelude::*;
use web_sys::{CanvasRenderingContext2d, HtmlCanvasElement, ImageData};
use yew::prelude::*;

use super::painting::Painting;

const MARK: [u8; 4] = [255, 0, 200, 255];

#[derive(Clone, Copy, PartialEq)]
pub enum Image {
    AsRead,
    Final,
    Differences,
}

impl Image {
    fn title(self) -> &'static str {
        match self {
            Self::AsRead => "As read",
            Self::Final => "Final code",
            Self::Differences => "Differences",
        }
    }

    fn colour(self, pixel: &Pixel) -> [u8; 4] {
        let [red, green, blue, alpha] = pixel.colours[usize::from(self == Self::Final)];
        // Dark, so that the marks stand out by brightness too.
        let grey = red / 12 + green / 6 + blue / 24;
        match self {
            Self::Differences if pixel.differs => MARK,
            Self::Differences => [grey, grey, grey, alpha],
            _ => [red, green, blue, alpha],
        }
    }
}

#[derive(PartialEq, Properties)]
pub struct Props {
    pub image: Image,
    pub painting: Painting,
    pub picked: Option<[u32; 2]>,
    pub onpick: Callback<[u32; 2]>,
}

#[component]
pub fn Canvas(props: &Props) -> Html {
    let node = use_node_ref();
    let (image, picked, size) = (props.image, props.picked, 2 * props.painting.bands.len() as u32);
    use_effect_with(props.painting.bands.clone(), {
        let node = node.clone();
        move |bands| {
            let mut bytes = vec![0; (4 * size * size) as usize];
            for (bytes, band) in bytes.chunks_mut(8 * size as usize).zip(bands) {
                let pixels = band.iter().flat_map(|band| band.iter());
                bytes
                    .chunks_mut(4)
                    .zip(pixels)
                    .for_each(|(to, pixel)| to.copy_from_slice(&image.colour(pixel)));
            }
            put(&node.cast().expect("the node is mounted"), &bytes, size).unwrap_throw();
        }
    });
    let onclick = props.onpick.reform(move |event: MouseEvent| {
        let bounds = event.target_unchecked_into::<HtmlCanvasElement>().get_bounding_client_rect();
        let offsets =
            [f64::from(event.client_x()) - bounds.left(), f64::from(event.client_y()) - bounds.top()];
        offsets.map(|offset| ((offset / bounds.width() * f64::from(size)) as u32).min(size - 1))
    });
    let onkeydown = props.onpick.filter_reform(move |event: KeyboardEvent| {
        let (axis, by) = match event.key().as_str() {
            "ArrowLeft" => (0, -1),
            "ArrowRight" => (0, 1),
            "ArrowUp" => (1, -1),
            "ArrowDown" => (1, 1),
            _ => return None,
        };
        event.prevent_default();
        let mut pixel = picked.unwrap_or([size / 2; 2]);
        pixel[axis] = pixel[axis].saturating_add_signed(by).min(size - 1);
        Some(pixel)
    });
    let place = picked.map(|pixel| pixel.map(|at| 100.0 * (at as f32 + 0.5) / size as f32));
    html! {
        <figure>
            <div class="image">
                <canvas
                    ref={node} width={size.to_string()} height={size.to_string()} tabindex="0" role="img"
                    aria-label={format!("{}. The arrow keys pick a pixel.", image.title())} {onclick}
                    onkeydown={move |event| { onkeydown.emit(event); }}
                />
                if let Some([left, top]) = place {
                    <span class="picked" ~style={format!("left: {left}%; top: {top}%")} />
                }
            </div>
            <figcaption>{image.title()}</figcaption>
        </figure>
    }
}

fn put(canvas: &HtmlCanvasElement, bytes: &[u8], width: u32) -> Result<(), JsValue> {
    let context: CanvasRenderingContext2d = canvas.get_context("2d")?.ok_or("no canvas")?.unchecked_into();
    context.put_image_data(&ImageData::new_with_u8_clamped_array(Clamped(bytes), width)?, 0.0, 0.0)
}
