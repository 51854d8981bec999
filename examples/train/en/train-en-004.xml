<author lang="en"><documents>
<document><![CDATA[my good loonie long #alfa rain really new :)]]></document>
<document><![CDATA[work 🌵 a old yoke again &amp;]]></document>
<document><![CDATA[night #alfa at servo so today home long 2017]]></document>
<document><![CDATA[morning friend train 🌵 servo again :(]]></document>
<document><![CDATA[so night #alfa the train loonie old !!!]]></document>
<document><![CDATA[🌵 at my work servo with friend train &amp;]]></document>
<document><![CDATA[today zig so servo good work @demo]]></document>
<document><![CDATA[servo the old at #beta a :(]]></document>
<document><![CDATA[night 🌵 at arvo again night again train train old :)]]></document>
<document><![CDATA[servo with morning old night work new #alfa with at :(]]></document>
</documents></author>
