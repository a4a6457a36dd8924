// Bodies that must be refused, each with what its message names and a near twin that must run. `uniformity.rs`
// hides the group from the macro, and `../refused.rs` does not. `n` is a capture, and `table` a captured buffer.
corpus! { g, i, x, row, all, n, table;
    branch "`i`" { if i < 3 { g.barrier() } } { if n < 3 { g.barrier() } }
    other_branch "`x`" { if x > 0 { } else { g.barrier() } } { if x > 0 { } else { } g.barrier() }
    own_position "`t`" { let t = g.local_index(); if t > 0 { g.sum(x); } } { let t = g.index(); if t > 0 { g.sum(x); } }
    arm "`i`" { match i % 2 { 0 => {} _ => g.barrier() } } { match (i, n % 2) { (_, 0) => {} _ => g.barrier() } }
    guard "`i`" { match n { 8 if i > 0 => g.barrier(), _ => {} } } { match i { _ if n > 0 => g.barrier(), _ => {} } }
    and "`i`" { let _ = i > 0 && g.any(x > 0); } { let _ = g.any(x > 0) && i > 0; }
    or "`x`" { let _ = x > 0 || g.all(i > 0); } { let _ = n > 9 || g.all(i > 0); }
    and_as_value "`both`" { let both = n > 0 && i > 0; if both { g.barrier() } } { let both = g.all(n > 0 && i > 0); if both { g.barrier() } }
    rounds "`i`" { for _ in 0..i { g.barrier() } } { for _ in 0..g.max(i) { g.barrier() } }
    start "`i`" { for _ in (i..n).step_by(4) { g.barrier() } } { for _ in (g.index()..n).step_by(4) { g.barrier() } }
    own_row "row" { for &v in row { g.sum(v); } } { for v in [x, x] { g.sum(v); } }
    row_length "row" { for _ in 0..row.len() { g.barrier() } } { for _ in 0..all.len() { g.barrier() } }
    open_loop "`k`" { let mut k = i; while k < n { g.barrier(); k += 1 } } { let mut k = i; while g.any(k < n) { k += 1 } }
    next_round "`k`" { let mut k = 0; while k < n { g.barrier(); k += 1 + i } } { let mut k = 0; while k < n { k += 1 + g.min(i) } }
    round_after_next "`i`" { let (mut a, mut b) = (0, 0); for _ in 0..n { if a > 0 { g.barrier() } a = b; b = i } }
        { let (mut a, mut b) = (0, 0); for _ in 0..n { if a > 0 { g.barrier() } a = g.sum(b); b = i } }
    break_after "`i`" { for k in 0..n { g.barrier(); if k == i { break } } } { for k in 0..n { if k == i { break } } g.barrier() }
    break_outer "`i`" { 'all: for _ in 0..n { g.barrier(); for k in 0..n { if k == i { break 'all } } } }
        { for _ in 0..n { g.barrier(); for k in 0..n { if k == i { break } } } }
    skip "`i`" { for k in 0..n { if k == i { continue } g.barrier() } } { for k in 0..n { g.barrier(); if k == i { continue } all[0].fetch_add(1); } }
    labelled "`i`" { 'rest: { if i > 0 { break 'rest } g.barrier() } } { 'rest: { g.barrier(); if i > 0 { break 'rest } } g.barrier() }
    early "`i`" { if i >= n { return } g.barrier() } { if g.index() >= 1 { return } g.barrier(); if i >= n { return } }
    let_else "`i`" { let Some(_) = table.get(i) else { return }; g.barrier() } { let Some(_) = table.get(i) else { panic!() }; g.barrier() }
    assigned "`v`" { let mut v = 0; if i > 0 { v = 1 } if v > 0 { g.barrier() } } { let mut v = i; v = g.sum(v); if v > 0 { g.barrier() } }
    chosen "`v`" { let v = if i > 0 { 1 } else { 2 }; for _ in 0..v { g.barrier() } } { let v = if n > 0 { 1 } else { 2 }; for _ in 0..v { g.barrier() } }
    counted_up "`v`" { let mut v = 0; for _ in 0..i { v += 1 } if v > 0 { g.barrier() } } { let mut v = 0; for _ in 0..n { v += 1 } if v > 0 { g.barrier() } }
    borrowed "`i`" { let mut v = 0; let r = &mut v; *r = i; if v > 0 { g.barrier() } } { let mut v = i; let r = &mut v; *r = n; if v > 0 { g.barrier() } }
    element "`a`" { let mut a = [0; 2]; a[i % 2] = 1; if a[0] > 0 { g.barrier() } } { let mut a = [0; 2]; a[n % 2] = 1; if a[0] > 0 { g.barrier() } }
    field "`i`" { let pair = (i, n); if pair.0 > 0 { g.barrier() } } { let pair = (i, n); if pair.1 > 0 { g.barrier() } }
    closure_writes "`v`" { let mut v = 0; let mut bump = || v += 1; if i > 0 { bump() } if v > 0 { g.barrier() } }
        { let mut v = 0; let mut bump = || v += 1; if n > 0 { bump() } if v > 0 { g.barrier() } }
    closure_calls "`i`" { let meet = || g.barrier(); if i > 0 { meet() } } { let meet = |k| { g.barrier(); if k > 0 { return } }; meet(i); meet(i) }
    look_up "`i`" { if table[i] > 0 { g.barrier() } } { if table[g.index()] > 0 { g.barrier() } }
    shared "`i`" { if g.share(x)[i % 4] > 0 { g.barrier() } } { if g.share(x)[n % 4] > 0 { g.barrier() } }
    tiled "`i`" { if g.tile(4, |k| k)[i % 4] > 0 { g.barrier() } } { if g.tile(4, |k| k)[1] > 0 { g.barrier() } }
    running "`prefix_sum`" { if g.prefix_sum(1) > 0 { g.barrier() } } { if g.sum(g.prefix_sum(1)) > 0 { g.barrier() } }
    global_atomic "`fetch_add`" { if all[0].fetch_add(1) > 0 { g.barrier() } } { if g.broadcast(all[0].fetch_add(1), 0) > 0 { g.barrier() } }
    local_atomic "`load`" { let a = g.atomics([1]); while a[0].load() == 0 { g.barrier() } } { let a = g.atomics([1]); while g.any(a[0].load() == 0) { } }
    speaker "`i`" { g.broadcast(x, i % 4); } { g.broadcast(x, g.index() % 4); }
    first_values "`x`" { g.atomics([x; 2]); } { g.atomics([g.sum(x); 2]); }
    tile_captures "`i`" { g.tile(4, |k| k + i); } { let first = g.index(); g.tile(4, |k| table[k + first]); }
    tile_gives_capture "`x`" { g.tile(4, |_| x); } { let each = g.share(x); g.tile(4, |k| each[k]); }
    tile_captures_variable "`v`" { let mut v = 0; v += i; g.tile(4, |k| k + v); } { let mut v = 0; v += n; g.tile(4, |k| k + v); }
    reduce_captures "`x`" { g.reduce(1, |a, b| a + b + x); } { g.reduce(i, |a, b| (a + b) % n); }
    reduce_asks "`local_index`" { g.reduce(0, |_, _| g.local_index()); } { g.reduce(0, |_, _| g.index()); }
    tile_asks "`local_index`" { g.tile(4, |k| k + g.local_index()); } { g.tile(4, |k| k + g.size()); }
    tile_calls "collective call" { g.tile(4, |k| g.sum(k)); } { g.tile(4, |k| { let mut own = k; own += 1; own }); }
    kept "next round" { let mut last = &table[..]; for _ in 0..n { let new = g.share(x); all[0].store(last[0]); last = new } }
        { let first = g.share(x); for _ in 0..n { let new = g.share(first[0]); all[0].store(new[1]) } }
    kept_atomics "next round" { let mut last = all; for _ in 0..n { last = g.atomics([0]) } last[0].store(1) }
        { for _ in 0..n { let mut last = all; if n > 0 { last = g.atomics([0]) } last[0].store(1) } }
}
