//! Fidget's side of the benchmark. It takes the same arguments as `bench/engine.c`, which describes them.
use fidget::{
    context::Context,
    jit::{JitFunction, JitShape},
    raster::{pixel, voxel},
    render::{ImageSize, ThreadPool, VoxelSize},
    shape::{BoundShape, EzShape},
    types::Grad,
};
use nalgebra::{Matrix3, Matrix4, Vector2, Vector3};
use rayon::prelude::*;
use std::{fs, time::Instant};

/// Prints the best time of as many runs as fit in `seconds`, and returns the last result.
fn best<T>(seconds: f64, mut job: impl FnMut() -> T) -> T {
    let (start, mut least) = (Instant::now(), f64::INFINITY);
    loop {
        let before = Instant::now();
        let result = job();
        least = least.min(before.elapsed().as_secs_f64());
        if start.elapsed().as_secs_f64() > seconds {
            println!("{least}");
            return result;
        }
    }
}

/// Chunks that stay in the cache are Fidget's fastest way through many points.
macro_rules! bulk {
    ($seconds:expr, $tape:expr, $evaluator:expr, $columns:expr, $zero:expr) => {{
        const CHUNK: usize = 2048;
        let (tape, [x, y, z]) = ($tape, $columns);
        let mut out = vec![$zero; x.len()];
        best($seconds, || {
            out.par_chunks_mut(CHUNK).enumerate().for_each_init($evaluator, |eval, (i, to)| {
                let at = i * CHUNK..i * CHUNK + to.len();
                to.copy_from_slice(eval.eval(&tape, &x[at.clone()], &y[at.clone()], &z[at]).unwrap());
            })
        });
        out
    }};
}

fn geometry(image: voxel::Image, size: u32) -> Vec<f32> {
    let height = |depth| if depth == 0 { f32::NAN } else { depth as f32 * 2.0 / size as f32 - 1.0 };
    let depths = image.iter().map(|p| height(p.depth));
    depths.chain(image.iter().flat_map(|p| [p.normal[0], -p.normal[1], p.normal[2]])).collect()
}

fn main() {
    let args: Vec<String> = std::env::args().collect();
    let [_, job, model, size, threads, seconds, out, rest @ ..] = &args[..] else {
        panic!("too few arguments")
    };
    let (size, threads, seconds): (u32, usize, f64) =
        (size.parse().unwrap(), threads.parse().unwrap(), seconds.parse().unwrap());
    rayon::ThreadPoolBuilder::new().num_threads(threads).use_current_thread().build_global().unwrap();
    let threads = (threads != 1).then_some(&ThreadPool::Global);
    let (context, root) = Context::from_text(fs::File::open(model).unwrap()).unwrap();
    let shape = JitShape::new(&context, root).unwrap();
    let bound = BoundShape::try_from(shape.clone()).unwrap();
    let column = |axis: usize| -> Vec<f32> {
        let bytes = fs::read(&rest[0]).unwrap();
        bytes.chunks(12).map(|p| f32::from_ne_bytes(p[4 * axis..][..4].try_into().unwrap())).collect()
    };
    // Fidget samples the corners of pixels, and zeroset their centres.
    let half = 1.0 / size as f32;
    let cube = voxel::RenderConfig {
        image_size: VoxelSize::from(size),
        world_to_model: Matrix4::new_translation(&Vector3::repeat(half)),
    };

    let floats: Vec<f32> = match job.as_str() {
        "values" => bulk!(
            seconds,
            shape.ez_float_slice_tape(),
            JitShape::new_float_slice_eval,
            [0, 1, 2].map(column),
            0f32
        ),
        "gradients" => {
            let seeded = |axis| -> Vec<Grad> {
                let [dx, dy, dz] = [0, 1, 2].map(|other| f32::from(other == axis));
                column(axis).iter().map(|&v| Grad::new(v, dx, dy, dz)).collect()
            };
            let all = bulk!(
                seconds,
                shape.ez_grad_slice_tape(),
                JitShape::new_grad_slice_eval,
                [0, 1, 2].map(seeded),
                Grad::from(0f32)
            );
            all.iter().flat_map(|g| [g.v, g.dx, g.dy, g.dz]).collect()
        }
        "mask" => {
            let world_to_model = Matrix3::new_translation(&Vector2::repeat(half));
            let square = pixel::RenderConfig {
                world_to_model,
                ..pixel::RenderConfig::from_size(ImageSize::from(size))
            };
            let eval = pixel::EvalConfig { threads, ..Default::default() };
            let image = best(seconds, || pixel::render(bound.clone(), &square, &eval).unwrap());
            image.iter().map(|p| f32::from(p.inside())).collect()
        }
        "geometry" => {
            let eval = voxel::EvalConfig { threads, ..Default::default() };
            geometry(
                best(seconds, || voxel::render::<JitFunction>(bound.clone(), &cube, &eval).unwrap()),
                size,
            )
        }
        #[cfg(feature = "wgpu")]
        "geometry-gpu" => {
            let gpu = pollster::block_on(fidget::wgpu::Gpu::init_basic()).unwrap();
            let renderer = fidget::wgpu::voxel::Context::new(&gpu);
            let shape =
                fidget::wgpu::RenderShape::new(&fidget::vm::VmShape::new(&context, root).unwrap()).unwrap();
            let (mut workspace, mut buffer) = (renderer.workspace(), gpu.read_buffer("image"));
            let mut frame = || renderer.run(&shape, &mut workspace, &mut buffer, cube).unwrap();
            frame();
            geometry(best(seconds, frame), size)
        }
        "mesh" => {
            let settings =
                fidget::mesh::Settings { depth: size.ilog2() as u8, threads, ..Default::default() };
            let mesh = best(seconds, || fidget::mesh::Octree::build(&bound, &settings).unwrap().walk_dual());
            return mesh.write_stl(&mut std::io::BufWriter::new(fs::File::create(out).unwrap())).unwrap();
        }
        other => panic!("no job {other}"),
    };
    fs::write(out, floats.iter().flat_map(|v| v.to_ne_bytes()).collect::<Vec<u8>>()).unwrap();
}
