test('stats', executable('test_stats', 'test_stats.c', dependencies: stats_dep))

foreach name : ['bch', 'droba', 'share']
  test(name, executable('test_' + name, 'test_' + name + '.c', dependencies: protect_dep))
endforeach
test('palm', executable('test_palm', 'test_palm.c', dependencies: palm_dep))

test('picture', executable('test_picture', 'test_picture.c', dependencies: eval_frame_dep))
test('synth', executable('test_synth', 'test_synth.c', dependencies: synth_dep))
