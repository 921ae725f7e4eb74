"""The steps that Redis must take whole. Times are Redis's own, as the hosts' clocks may differ."""

PHOTOS = "seesay:photos"
"""Each stored photo's id, scored by when it expires."""
BUSY = "seesay:busy"
"""Each photo that has work waiting or under way, with its owner and their address."""

STOPPING = "seesay:stopping"

_START = """
local photo, events, photos, busy = unpack(KEYS)
local id, time = string.sub(photo, -32), redis.call('TIME')
local now = time[1] + time[2] / 1e6
local function get(field) return redis.call('HGET', photo, field) end
local function set(...) redis.call('HSET', photo, ...) end
local function stored_by(client) return 'seesay:stored:' .. string.match(client, ' (.*)') end
local function keep(seconds)
  redis.call('ZADD', photos, now + seconds, id)
  for _, key in ipairs({photo, events, photos, stored_by(get('client'))}) do
    redis.call('EXPIRE', key, seconds)
  end
end
local function tell(number, name, data)
  redis.call('XADD', events, '*', 'number', number, 'name', name, 'data', data)
end
"""


def keys_of(photo: str) -> list[str]:
    """What every script takes."""
    return [f"seesay:photo:{photo}", f"seesay:events:{photo}", PHOTOS, BUSY]


# ARGV[1] is the limits, as JSON. Each of these returns a refusal's code, if there is no room.
_ADMIT = f"""{_START}
local room = cjson.decode(ARGV[1])
local function refusal(client, most)
  local clients, mine, ours = redis.call('HVALS', busy), 0, 0
  local owner, address = string.match(client, '(%S*) (.*)')
  for _, other in ipairs(clients) do
    local their_owner, their_address = string.match(other, '(%S*) (.*)')
    if their_owner == owner then mine = mine + 1 end
    if their_address == address then ours = ours + 1 end
  end
  if room.shared and (mine >= math.max(4, most / 4) or ours >= math.max(4, most / 2)) then
    return 'too_much'
  end
  return #clients >= most and 'busy'
end
local memory = redis.call('INFO', 'memory')
local its_own = tonumber(string.match(memory, '\\nmaxmemory:(%d+)') or 0)
if its_own > 0 then room.bytes = math.min(room.bytes, 0.7 * its_own) end
local function is_full(share)
  return tonumber(string.match(memory, 'used_memory:(%d+)')) >= share * room.bytes
end
if redis.call('EXISTS', '{STOPPING}') == 1 then return 'not_ready' end
"""

# With no pixels it only looks, so that a refusal need not wait for the upload.
ADD = f"""{_ADMIT}
local client, with_study, keep_seconds, answer_seconds, pixels, picture = unpack(ARGV, 2)
redis.call('ZREMRANGEBYSCORE', photos, 0, now)
local function has_half()
  local count, bytes = 0, 0
  for _, other in ipairs(redis.call('SMEMBERS', stored_by(client))) do
    local function size(field) return redis.call('HSTRLEN', 'seesay:photo:' .. other, field) end
    if size('pixels') == 0 then redis.call('SREM', stored_by(client), other) else count = count + 1 end
    bytes = bytes + size('pixels') + size('picture')
  end
  return count >= math.max(4, room.photos / 2) or bytes >= room.bytes / 2
end
local refused = refusal(client, with_study == '1' and room.study or room.glance)
  or (redis.call('ZCARD', photos) >= room.photos or is_full(1) or room.shared and has_half()) and 'full'
if refused or not pixels then return refused end
set('owner', string.match(client, '%S*'), 'client', client, 'state', 'queued', 'pixels', pixels)
if with_study == '1' then set('picture', picture, 'study_by', now + answer_seconds) end
redis.call('HSET', busy, id, client)
if room.shared then redis.call('SADD', stored_by(client), id) end
keep(keep_seconds)
"""

# Questions have more room than uploads, so that a photo once taken in can be asked about.
ASK = f"""{_ADMIT}
local text, options, seconds, queued = unpack(ARGV, 2)
local client = get('client')
if not client then return 'photo_gone' end
if get('broken') then return 'bad_photo' end
if room.shared and tonumber(get('questions') or 0) >= room.questions then return 'too_many_questions' end
local refused = redis.call('HEXISTS', busy, id) == 0
  and refusal(client, 1.25 * (get('study_by') and room.study or room.glance)) or is_full(1.1) and 'full'
if refused then return refused end
local number = redis.call('HINCRBY', photo, 'questions', 1)
set('question:' .. number, text, 'options:' .. number, options)
set('asked:' .. number, now, 'deadline:' .. number, now + seconds)
tell(number, 'queued', queued)
redis.call('PEXPIRE', events, redis.call('PTTL', photo))
redis.call('HSET', busy, id, client)
return number
"""

DELETE = f"""{_START}
if get('client') then redis.call('SREM', stored_by(get('client')), id) end
redis.call('DEL', photo, events)
redis.call('ZREM', photos, id)
redis.call('HDEL', busy, id)
"""

TOUCH = f"""{_START}
if get('owner') ~= ARGV[1] then return 0 end
keep(ARGV[2])
return 1
"""

# A write after a delete is dropped, so that it cannot bring the photo back.
LEARN = """
if redis.call('EXISTS', KEYS[1]) == 1 then redis.call('HSET', KEYS[1], unpack(ARGV)) end
"""

# Only an open question has a deadline. Each of the steps below does nothing to one that has none.
_IF_OPEN = f"""{_START}
local number = ARGV[1]
if not get('deadline:' .. number) then return false end
"""

HAND_OVER = f"""{_IF_OPEN}
if redis.call('HSETNX', photo, 'glance:' .. number, ARGV[2]) == 0 then return false end
tell(number, 'candidates', ARGV[3])
return 1
"""

# It takes all the words so far, and tells only the new, so that a second try repeats none. It puts
# off the deadlines of the photo's later questions too, since they wait for this one.
SAY = f"""{_IF_OPEN}
for later = number, get('questions') do
  if get('deadline:' .. later) then set('deadline:' .. later, now + ARGV[2]) end
end
local said, words = get('said:' .. number) or '', ARGV[3]
if #words > #said and string.sub(words, 1, #said) == said then
  set('said:' .. number, words)
  tell(number, 'token', '{{"text": "' .. string.sub(words, #said + 1) .. '"}}')
end
return 1
"""

PLACE = f"""{_IF_OPEN}
set('place', ARGV[2])
tell(number, 'place', ARGV[3])
"""

# Taking the deadline away is what lets the first final result win. Returns the seconds since it was asked.
FINISH = f"""{_IF_OPEN}
redis.call('HDEL', photo, 'deadline:' .. number, 'said:' .. number, 'place')
set('result:' .. number, ARGV[2])
if redis.call('HDEL', photo, 'glance:' .. number) == 0 and ARGV[5] then
  tell(number, 'candidates', ARGV[5])
end
tell(number, ARGV[3], ARGV[4])
return tostring(now - get('asked:' .. number))
"""

# Finds the jobs that the photo needs and that nobody holds. A hold that has run out means that its
# worker died or hung, and the second in a row is put down to the photo. Two that run out together
# are one fault, such as a lost host.
_NEEDS = f"""{_START}
local has, oldest, unglanced, held, needs = {{}}, nil, false, false, {{}}
for _, field in ipairs(redis.call('HKEYS', photo)) do has[field] = true end
for field in pairs(has) do
  local number = string.match(field, '^deadline:(%d+)')
  if number then
    oldest = math.min(tonumber(number), oldest or math.huge)
    unglanced = unglanced or not has['glance:' .. number]
  end
end
local state = get('state')
local wanted = {{
  glance_at = unglanced or state == 'queued' or state == 'running',
  study_question = oldest ~= nil and has['glance:' .. oldest] ~= nil,
  study_photo = state == 'done' and not oldest and not has.described and now < tonumber(get('study_by') or 0),
}}
local function crashes(job) return 'crashes:' .. string.match(job, '%a+') end
for job, is_wanted in pairs(wanted) do
  if has['holder:' .. job] and now < tonumber(get('until:' .. job)) then
    held = true
  else
    if has['holder:' .. job] then
      redis.call('HDEL', photo, 'holder:' .. job)
      local lapsed = tonumber(get('until:' .. job))
      local is_new = math.abs(lapsed - (get('lapsed') or math.huge)) > 3
      set('lapsed', lapsed)
      if is_new and redis.call('HINCRBY', photo, crashes(job), 1) >= 2 then
        set('broken', 1, 'state', 'failed')
      end
    end
    if is_wanted then table.insert(needs, job) end
  end
end
local broken = get('broken')
if broken then needs = {{}} end
"""

NEEDS = f"""{_NEEDS}
if not (oldest or held or needs[1]) then redis.call('HDEL', busy, id) end
local crashed, ours = get('crashes:glance') or get('crashes:study'), 0
for _, other in ipairs(needs[1] and redis.call('HVALS', busy) or {{}}) do
  if stored_by(other) == stored_by(get('client')) then ours = ours + 1 end
end
return {{broken and 1 or 0, oldest or 0, needs, crashed and 1 or 0, ours}}
"""

HOLD = f"""{_NEEDS}
local job, holder, seconds = unpack(ARGV)
for _, needed in ipairs(needs) do
  if needed == job then
    set('holder:' .. job, holder, 'until:' .. job, now + seconds)
    redis.call('HDEL', photo, 'place')
    redis.call('HSET', busy, id, get('client'))
    return 1
  end
end
"""

# With no seconds, the job has ended without a crash.
RENEW = f"""{_START}
local job, holder, seconds = unpack(ARGV)
if get('holder:' .. job) ~= holder then return end
if seconds then return set('until:' .. job, now + seconds) end
redis.call('HDEL', photo, 'holder:' .. job, 'crashes:' .. string.match(job, '%a+'))
"""
