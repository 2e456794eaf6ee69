"""What the client calls each animation id."""

_GROUND = """
    Stand Death Spell Stop Walk Run Dead Rise StandWound CombatWound CombatCritical ShuffleLeft ShuffleRight
    Walkbackwards Stun HandsClosed AttackUnarmed Attack1H Attack2H Attack2HL ParryUnarmed Parry1H Parry2H Parry2HL
    ShieldBlock ReadyUnarmed Ready1H Ready2H Ready2HL ReadyBow Dodge SpellPrecast SpellCast SpellCastArea NPCWelcome
    NPCGoodbye Block JumpStart Jump JumpEnd Fall SwimIdle Swim SwimLeft SwimRight SwimBackwards AttackBow FireBow
    ReadyRifle AttackRifle Loot ReadySpellDirected ReadySpellOmni SpellCastDirected SpellCastOmni BattleRoar
    ReadyAbility Special1H Special2H ShieldBash EmoteTalk EmoteEat EmoteWork EmoteUseStanding EmoteTalkExclamation
    EmoteTalkQuestion EmoteBow EmoteWave EmoteCheer EmoteDance EmoteLaugh EmoteSleep EmoteSitGround EmoteRude
    EmoteRoar EmoteKneel EmoteKiss EmoteCry EmoteChicken EmoteBeg EmoteApplaud EmoteShout EmoteFlex EmoteShy
    EmotePoint Attack1HPierce Attack2HLoosePierce AttackOff AttackOffPierce Sheath HipSheath Mount RunRight RunLeft
    MountSpecial Kick SitGroundDown SitGround SitGroundUp SleepDown Sleep SleepUp SitChairLow SitChairMed SitChairHigh
    LoadBow LoadRifle AttackThrown ReadyThrown HoldBow HoldRifle HoldThrown LoadThrown EmoteSalute KneelStart
    KneelLoop KneelEnd AttackUnarmedOff SpecialUnarmed StealthWalk StealthStand Knockdown EatingLoop UseStandingLoop
    ChannelCastDirected ChannelCastOmni Whirlwind Birth UseStandingStart UseStandingEnd CreatureSpecial Drown Drowned
    FishingCast FishingLoop Fly EmoteWorkNoSheathe EmoteStunNoSheathe EmoteUseStandingNoSheathe SpellSleepDown
    SpellKneelStart SpellKneelLoop SpellKneelEnd Sprint InFlight Spawn Close Closed Open Opened Destroy Destroyed
    Rebuild Custom0 Custom1 Custom2 Custom3 Despawn Hold Decay BowPull BowRelease ShipStart ShipMoving ShipStop
    GroupArrow Arrow CorpseArrow GuideArrow Sway DruidCatPounce DruidCatRip DruidCatRake DruidCatRavage DruidCatClaw
    DruidCatCower DruidBearSwipe DruidBearBite DruidBearMaul DruidBearBash DragonTail DragonStomp DragonSpit
    DragonSpitHover DragonSpitFly EmoteYes EmoteNo JumpLandRun LootHold LootUp StandHigh Impact LiftOff Hover
    SuccubusEntice EmoteTrain EmoteDead EmoteDanceOnce Deflect EmoteEatNoSheathe Land Submerge Submerged Cannibalize
    ArrowBirth GroupArrowBirth CorpseArrowBirth GuideArrowBirth EmoteTalkNoSheathe EmotePointNoSheathe
    EmoteSaluteNoSheathe EmoteDanceSpecial Mutilate CustomSpell01 CustomSpell02 CustomSpell03 CustomSpell04
    CustomSpell05 CustomSpell06 CustomSpell07 CustomSpell08 CustomSpell09 CustomSpell10 StealthRun Emerge Cower Grab
    GrabClosed GrabThrown
"""
_WRATH = """
    ToFly ToHover ToGround FlyToFly FlyToHover FlyToGround Settle FlySettle DeathStart DeathLoop DeathEnd
    FlyDeathStart FlyDeathLoop FlyDeathEnd DeathEndHold FlyDeathEndHold Strangulate FlyStrangulate ReadyJoust
    LoadJoust HoldJoust FlyReadyJoust FlyLoadJoust FlyHoldJoust AttackJoust FlyAttackJoust ReclinedMount
    FlyReclinedMount ToAltered FromAltered FlyToAltered FlyFromAltered InStocks FlyInStocks VehicleGrab VehicleThrow
    FlyVehicleGrab FlyVehicleThrow ToAlteredPostSwap FromAlteredPostSwap FlyToAlteredPostSwap FlyFromAlteredPostSwap
    ReclinedMountPassenger FlyReclinedMountPassenger Carry2H Carried2H FlyCarry2H FlyCarried2H
"""
_LATER = """
    EmoteSniff AttackFist1H AttackFist1HOff ParryFist1H ReadyFist1H SpecialFist1H EmoteReadStart EmoteReadLoop
    EmoteReadEnd SwimRun SwimWalk SwimWalkBackwards SwimSprint MountSwimIdle MountSwimBackwards MountSwimLeft
    MountSwimRight MountSwimRun MountSwimSprint MountSwimWalk MountSwimWalkBackwards MountFlightIdle
    MountFlightBackwards MountFlightLeft MountFlightRight MountFlightRun MountFlightSprint MountFlightWalk
    MountFlightWalkBackwards MountFlightStart MountSwimStart MountSwimLand MountSwimLandRun MountFlightLand
    MountFlightLandRun ReadyBlowDart LoadBlowDart HoldBlowDart AttackBlowDart CarriageMount CarriagePassengerMount
    CarriageMountAttack BarTendStand BarServerWalk BarServerRun BarServerShuffleLeft BarServerShuffleRight
    BarTendEmoteTalk BarTendEmotePoint BarServerStand BarSweepWalk BarSweepRun BarSweepShuffleLeft
    BarSweepShuffleRight BarSweepEmoteTalk BarPatronSitEmotePoint MountSelfIdle MountSelfWalk MountSelfRun
    MountSelfSprint MountSelfRunLeft MountSelfRunRight MountSelfShuffleLeft MountSelfShuffleRight
    MountSelfWalkBackwards MountSelfSpecial MountSelfJump MountSelfJumpStart MountSelfJumpEnd MountSelfJumpLandRun
    MountSelfStart MountSelfFall Stormstrike ReadyJoustNoSheathe Slam DeathStrike SwimAttackUnarmed SpinningKick
    RoundHouseKick RollStart Roll RollEnd PalmStrike MonkOffenseAttackUnarmed MonkOffenseAttackUnarmedOff
    MonkOffenseParryUnarmed MonkOffenseReadyUnarmed MonkOffenseSpecialUnarmed MonkDefenseAttackUnarmed
    MonkDefenseAttackUnarmedOff MonkDefenseParryUnarmed MonkDefenseReadyUnarmed MonkDefenseSpecialUnarmed
    MonkHealAttackUnarmed MonkHealAttackUnarmedOff MonkHealParryUnarmed MonkHealReadyUnarmed MonkHealSpecialUnarmed
    FlyingKick FlyingKickStart FlyingKickEnd CraneStart CraneLoop CraneEnd Despawned ThousandFists
    MonkHealReadySpellDirected MonkHealReadySpellOmni MonkHealSpellCastDirected MonkHealSpellCastOmni
    MonkHealChannelCastDirected MonkHealChannelCastOmni Torpedo Meditate BreathOfFire RisingSunKick GroundKick
    KickBack PetBattleStand PetBattleDeath PetBattleRun PetBattleWound PetBattleAttack PetBattleReadySpell
    PetBattleSpellCast PetBattleCustom0 PetBattleCustom1 PetBattleCustom2 PetBattleCustom3 PetBattleVictory
    PetBattleLoss PetBattleStun PetBattleDead PetBattleFreeze MonkOffenseAttackWeapon BarTendEmoteWave
    BarServerEmoteTalk BarServerEmoteWave BarServerPourDrinks BarServerPickup BarServerPutDown BarSweepStand
    BarPatronSit BarPatronSitEmoteTalk BarPatronStand BarPatronStandEmoteTalk BarPatronStandEmotePoint CarrionSwarm
    WheelLoop StandCharacterCreate MountChopper FacePose
"""

# Ids 229 to 457 are the flying forms of 0 to 228. From 506, each name is followed by its flying form.
ANIMATION_NAMES = (
    *_GROUND.split(),
    *(f"Fly{name}" for name in _GROUND.split()),
    *_WRATH.split(),
    *(form + name for name in _LATER.split() for form in ("", "Fly")),
)


def animation_name(animation_id: int) -> str:
    return ANIMATION_NAMES[animation_id] if animation_id < len(ANIMATION_NAMES) else f"Animation{animation_id}"
