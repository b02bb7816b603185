//! `tracer = "kerr"`: the separated equations, a packet of neighboring rays at a time.
//!
//! Each ray gets the tolerance that it needs, which is tighter near the critical curve and in a
//! narrow field. Those whose tolerance `f32` can meet are traced in it, and the rest again in `f64`.

use super::precision::{self, SINGLE_TOLERANCE};
use super::volume::{Passage, Stride, row};
use super::{Batch, Crossing, Escape, MAX_CROSSINGS, clock};
use crate::color::Linear;
use crate::geodesic::rk45::{System, unrolled};
use crate::geodesic::separated::{
    self, CONTROLLED, DU, N_Z, Offsets, RayStep, Separated, TIMED, U, UNTIMED,
};
use crate::kerr::GasFlow;
use crate::lanes::{Kernel, MAX_LANES, Mask, Real, math};

/// Only a ray that stays on the photon shell to the last bit takes this many steps. It keeps the
/// classifier's fate; its direction is lost to rounding however long one goes on.
const TRAPPED_STEPS: usize = 100_000;

pub fn trace(batch: &mut Batch) {
    let mut queue = batch.indices();
    let instructions = batch.instructions;
    if precision::suits_single(batch.optics, batch.clock) {
        queue = if batch.optics.timed || batch.medium.is_some() {
            let mut pass = Pass::<TIMED>::new(batch, queue);
            instructions.run_single(&mut pass);
            pass.deferred
        } else {
            let mut pass = Pass::<UNTIMED>::new(batch, queue);
            instructions.run_single(&mut pass);
            pass.deferred
        };
    }
    if !queue.is_empty() {
        instructions.run_double(&mut Pass::<TIMED>::new(batch, queue));
    }
}

/// One pass over some of a batch's rays, with `N` variables.
struct Pass<'a, 'b, const N: usize> {
    batch: &'a mut Batch<'b>,
    queue: Vec<u32>,
    /// The rays that need more precision than this pass has.
    deferred: Vec<u32>,
    offsets: [Offsets; 2],
    gas: GasFlow,
    keeps_crossings: bool,
    crossings: [[Crossing; MAX_CROSSINGS]; MAX_LANES],
    counts: [usize; MAX_LANES],
    passage: Passage,
    veils: [Vec<Linear>; MAX_LANES],
}

impl<const N: usize> Kernel for Pass<'_, '_, N> {
    #[inline(always)]
    fn run<V: Real>(&mut self, zero: V) {
        for packet in std::mem::take(&mut self.queue).chunks(V::LANES) {
            self.trace_packet(zero, packet);
        }
    }
}

impl<'a, 'b, const N: usize> Pass<'a, 'b, N> {
    fn new(batch: &'a mut Batch<'b>, queue: Vec<u32>) -> Self {
        Self {
            queue,
            deferred: Vec::new(),
            offsets: clock::of_legs(batch.optics, batch.clock),
            keeps_crossings: batch.optics.disk.is_some()
                || batch.volume().is_some_and(|volume| volume.is_flat()),
            gas: GasFlow::new(batch.optics.camera.hole()),
            crossings: [[Crossing::default(); MAX_CROSSINGS]; MAX_LANES],
            counts: [0; MAX_LANES],
            passage: Passage::new(),
            veils: Default::default(),
            batch,
        }
    }

    #[inline(always)]
    fn trace_packet<V: Real>(&mut self, zero: V, packet: &[u32]) {
        let optics = self.batch.optics;
        let photon = optics.camera.photon(self.batch.views(zero, packet));
        let verdict = photon.verdict();
        let mut rays = Separated::new(photon, verdict.from_sky);
        let tolerance = precision::tolerance(optics, &rays, verdict.margin);

        // The verdict settles a ray from the horizon, unless something may glow in its way.
        let in_packet = zero.fill(|lane| lane as f64).below(packet.len() as f64);
        let too_fine = in_packet & tolerance.below(if V::SINGLE { SINGLE_TOLERANCE } else { 0.0 });
        let open = if optics.disk.is_some() || self.batch.medium.is_some() {
            verdict.from_outside
        } else {
            verdict.from_sky
        };
        let live = in_packet & open & !too_fine;
        self.deferred.extend(too_fine.lanes().map(|lane| packet[lane]));
        if !live.any() {
            return;
        }

        self.counts = [0; MAX_LANES];
        let direction = self.integrate(&mut rays, live, verdict.from_sky, tolerance);
        let (shift, from_sky) = (photon.energy.recip(), verdict.from_sky.bits());
        for lane in live.lanes() {
            let sky =
                (from_sky >> lane & 1 == 1).then(|| Escape::from_lane(&direction, &shift, lane));
            let crossings = &self.crossings[lane][..self.counts[lane]];
            self.batch.map.set(self.batch.first + packet[lane] as usize, sky, crossings);
        }
        self.batch.map.count_integrated(live.bits().count_ones() as usize);
        if self.batch.medium.is_some() {
            self.store_veils(packet, live.bits());
        }
    }

    fn store_veils(&mut self, packet: &[u32], live: u32) {
        for (lane, &index) in packet.iter().enumerate().filter(|(lane, _)| live >> lane & 1 == 1) {
            self.veils[lane].push(self.passage.take(lane));
            self.batch.map.set_veils(self.batch.first + index as usize, &self.veils[lane]);
            self.veils[lane].clear();
        }
        self.passage = Passage::new();
    }

    /// Follows the `live` rays to their ends, notes their crossings, and returns their directions
    /// on the sky.
    #[inline(always)]
    fn integrate<V: Real>(
        &mut self,
        rays: &mut Separated<V>,
        mut live: V::Mask,
        from_sky: V::Mask,
        tolerance: V,
    ) -> [V; 3] {
        let disk = self.batch.optics.disk;
        let hole = rays.photon.hole;
        let extent = self.batch.volume().map(|volume| volume.extent).or(disk);
        let deepest = extent.map_or(f64::INFINITY, |extent| extent.inner);
        let horizon = tolerance.splat(1.0 / hole.outer_horizon());
        let floor = V::select(from_sky, horizon, horizon.splat(1.0 / deepest));
        let weights = precision::error_weights(rays, tolerance);
        let mut y: [V; N] = rays.start(&self.offsets);
        let mut size =
            (tolerance.rough_inverse_tenth_root().square() * rays.frequency()).recip() * 4.0;

        let mut slope = rays.slope(&y);
        let mut steps = 0;
        loop {
            let step = RayStep::take(rays, &y, &slope, size);
            self.batch.map.count_steps(live.bits().count_ones());
            let error = step.error_of(CONTROLLED, &weights);
            let good = live & error.le(error.splat(1.0));
            self.observe(rays, &step, good);

            let escaped = !step.end[U].above(0.0);
            let sunk = step.end[DU].above(0.0) & floor.lt(step.end[U]);
            live = live & !(good & (escaped | sunk));
            steps += 1;
            if !live.any() || steps == TRAPPED_STEPS {
                return separated::sky_direction(&step.at(step.curve(U).solve(0.0)));
            }

            size = V::select(live, step.next_size(error), size);
            let advance = live & good;
            let turned = advance & rays.has_turned(&step.end);
            if !(!advance | turned).any() {
                (y, slope) = (step.end, *step.end_slope());
                continue;
            }
            // A finished lane repeats its last step, so that one event at the end serves all.
            unrolled!(i < N => { y[i] = V::select(advance, step.end[i], y[i]) });
            if turned.any() {
                rays.begin_leg(turned, &mut y);
            }
            slope = rays.slope(&y);
        }
    }

    /// Notes what the `good` lanes meet in a step: the equatorial plane, and any medium.
    #[inline(always)]
    fn observe<V: Real>(&mut self, rays: &Separated<V>, step: &RayStep<V, N>, good: V::Mask) {
        let [before, after] = [step.start[N_Z], step.end[N_Z]];
        let crossed =
            good & (before.above(0.0) & !after.above(0.0) | before.below(0.0) & !after.below(0.0));
        let (kept, fractions) = if self.keeps_crossings && crossed.any() {
            self.note_crossings(rays, step, crossed)
        } else {
            (0, step.size.zero())
        };
        if N == TIMED && self.batch.medium.is_some() {
            let stride = Stride::new(rays, step, self.batch.instructions);
            self.pass_through(&stride, good.bits(), kept, &row(fractions));
        }
    }

    /// Lets the medium gather along the `good` lanes' step, with a cut where the `crossed` ones cross.
    fn pass_through(
        &mut self,
        stride: &Stride,
        good: u32,
        crossed: u32,
        fractions: &[f32; MAX_LANES],
    ) {
        let Some(medium) = self.batch.medium else { return };
        let ends: [f32; MAX_LANES] = std::array::from_fn(|lane| (good >> lane & 1) as f32);
        self.passage.begin_stride();
        if crossed != 0 {
            let cuts = std::array::from_fn(|lane| {
                if crossed >> lane & 1 == 1 { fractions[lane] } else { ends[lane] }
            });
            medium.advance(stride, &cuts, &mut self.passage);
            for lane in (0..MAX_LANES).filter(|lane| crossed >> lane & 1 == 1) {
                self.veils[lane].push(self.passage.take(lane));
            }
        }
        medium.advance(stride, &ends, &mut self.passage);
    }

    /// Returns the lanes whose crossings were kept, as bits, and where in the step those are.
    #[inline(always)]
    fn note_crossings<V: Real>(
        &mut self,
        rays: &Separated<V>,
        step: &RayStep<V, N>,
        crossed: V::Mask,
    ) -> (u32, V) {
        let fraction = step.curve(N_Z).solve(0.0);
        let mut kept = 0;
        let y = step.at(fraction);
        let photon = &rays.photon;
        // A last step may overshoot the sky, or the horizon on its way in.
        let sunk = y[DU].above(0.0) & y[U].above(1.0 / photon.hole.outer_horizon());
        let real = crossed & y[U].above(0.0) & !sunk;
        let values = [
            y[U].recip(),
            math::principal_angle(rays.chart.azimuth(&y)),
            self.gas.shift(photon.energy, photon.momentum, y[U], y[DU]),
            if self.batch.optics.timed { rays.chart.delay(&y) } else { y[U].zero() },
        ];
        for lane in real.lanes() {
            if let Some(crossing) = self.crossings[lane].get_mut(self.counts[lane]) {
                *crossing = Crossing::from_lane(&values, lane);
                self.counts[lane] += 1;
                kept |= 1 << lane;
            }
        }
        (kept, fraction)
    }
}
