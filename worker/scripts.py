"""The store's steps that Redis must take whole. KEYS[1] is a photo's hash, and KEYS[2] its events."""

TOUCH = """
if redis.call('HGET', KEYS[1], 'owner') ~= ARGV[1] then return 0 end
redis.call('EXPIRE', KEYS[1], ARGV[2])
redis.call('EXPIRE', KEYS[2], ARGV[2])
redis.call('ZADD', KEYS[3], ARGV[3], ARGV[4])
redis.call('EXPIRE', KEYS[3], ARGV[2])
return 1
"""

# A write after a delete is dropped, so that it cannot bring the photo back.
LEARN = """
if redis.call('EXISTS', KEYS[1]) == 1 then redis.call('HSET', KEYS[1], unpack(ARGV)) end
"""

ASK = """
if redis.call('EXISTS', KEYS[1]) == 0 then return 0 end
local number = redis.call('HINCRBY', KEYS[1], 'questions', 1)
redis.call('HSET', KEYS[1], 'question:' .. number, ARGV[1], 'deadline:' .. number, ARGV[2])
if ARGV[4] then redis.call('HSET', KEYS[1], 'options:' .. number, ARGV[4]) end
redis.call('XADD', KEYS[2], '*', 'number', number, 'name', 'queued', 'data', ARGV[3])
redis.call('PEXPIRE', KEYS[2], redis.call('PTTL', KEYS[1]))
return number
"""

# Only an open question has a deadline. Each of the steps below does nothing to one that has none.
_IF_OPEN = """
local number = ARGV[1]
if redis.call('HEXISTS', KEYS[1], 'deadline:' .. number) == 0 then return 0 end
local function tell(name, data)
  redis.call('XADD', KEYS[2], '*', 'number', number, 'name', name, 'data', data)
end
"""

HAND_OVER = f"""{_IF_OPEN}
if redis.call('HSETNX', KEYS[1], 'glance:' .. number, ARGV[2]) == 0 then return 0 end
tell('candidates', ARGV[3])
return 1
"""

CLAIM = f"""{_IF_OPEN}
if redis.call('HSETNX', KEYS[1], 'claimed:' .. number, 1) == 0 then return 0 end
redis.call('HSET', KEYS[1], 'deadline:' .. number, ARGV[2])
return 1
"""

# It puts off the deadlines of the photo's later questions too, since they wait for this one.
SAY = f"""{_IF_OPEN}
for later = number, redis.call('HGET', KEYS[1], 'questions') do
  local field = 'deadline:' .. later
  if redis.call('HEXISTS', KEYS[1], field) == 1 then redis.call('HSET', KEYS[1], field, ARGV[2]) end
end
if ARGV[3] then tell('token', ARGV[3]) end
return 1
"""

# Taking the deadline away is what lets the first final result win.
FINISH = f"""{_IF_OPEN}
redis.call('HDEL', KEYS[1], 'deadline:' .. number, 'claimed:' .. number)
redis.call('HSET', KEYS[1], 'result:' .. number, ARGV[2])
if redis.call('HDEL', KEYS[1], 'glance:' .. number) == 0 and ARGV[5] then tell('candidates', ARGV[5]) end
tell(ARGV[3], ARGV[4])
"""
