test('stats', executable('test_stats', 'test_stats.c', dependencies: stats_dep))
